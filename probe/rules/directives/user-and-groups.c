/* SPDX-License-Identifier: MIT */

/* User=, Group=, DynamicUser= and SupplementaryGroups=. */

/* Names are looked up in /etc/passwd and /etc/group alone: NSS may need the very service that is waiting to
 * start. */

#include <inttypes.h>
#include <linux/capability.h>

#include "index.h"

#define ID_UNKNOWN UINT64_MAX
#define OVERFLOW_ID 65534
#define OVERFLOW_ID_TEXT "65534"

/* The files may have changed since the hook read them, so what the process sees in them now comes first.
 * Below another root those are other files. */
static uint64_t id_of(const Check *c, const char *name, bool is_group) {
        Answer now = { .result = -EUNSEEN };

        if (parse_u64(name, 10, &now.value) >= 0)
                return now.value;
        if (!sandbox_has_root(c->sandbox))
                now = ASK(c->evidence, ASK_LOCAL_ID, .subject = name, .arguments = { is_group });

        FOREACH_ARRAY(known, c->host->ids, c->host->n_ids)
                if (now.result < 0 && known->is_group == is_group && streq(known->name, name))
                        return known->id;
        return now.result < 0 ? ID_UNKNOWN : now.value;
}

/* Or else by the hook's files, which are the ones that count if a bind mount brings in others. */
static bool is_id_of(const Check *c, const char *name, bool is_group, uint64_t id) {
        FOREACH_ARRAY(known, c->host->ids, c->host->n_ids)
                if (known->is_group == is_group && streq(known->name, name) && known->id == id)
                        return true;
        return id_of(c, name, is_group) == id;
}

/* systemd sets $USER from its own look-up. */
static bool runs_as_named_user(const Check *c) {
        _cleanup_(answer_done) Answer name = ask(c->evidence, ASK_USER_NAME, NULL);

        return !isempty(name.text) && streq(name.text, c->sandbox->user.word);
}

static bool may_have_switched(const Check *c, unsigned capability) {
        return c->evidence->running &&
                capability_in(sandbox_credentials(c->sandbox).capabilities, capability) &&
                !(process_uid(c) == 0 && process_predates_line(c));
}

static void judge_id(Check *c, bool is_group) {
        const char *what = is_group ? "group ID" : "user ID", *name = c->setting->word;
        uint64_t actual = ask(c->evidence, is_group ? ASK_GID : ASK_UID, NULL).value;
        bool right = is_id_of(c, name, is_group, actual);

        if (right && actual == 0)
                check_restricts_nothing(c,
                                        is_group ? "the group ID is 0, as the manager's is" :
                                                   "the user ID is 0, as the manager's is");
        else if (right && c->sandbox->scope == SCOPE_USER)
                check_info(c, "the %s is %" PRIu64 ", as the manager's is", what, actual);
        else if (right)
                check_pass(c, "the %s is %" PRIu64 " (%s)", what, actual, name);
        else if (actual != 0 && runs_as_named_user(c) &&
                 (!is_group || id_of(c, name, is_group) == ID_UNKNOWN))
                check_pass(c, "the %s is %" PRIu64 ", not root's", what, actual);
        else if (actual != 0 && may_have_switched(c, is_group ? CAP_SETGID : CAP_SETUID))
                check_info(c, "the %s is %" PRIu64 ", which the service has switched to itself", what,
                           actual);
        else if (actual == 0 || id_of(c, name, is_group) != ID_UNKNOWN)
                check_not_enforced(c, "the %s is %" PRIu64 ", not that of %s", what, actual, name);
        else
                check_unverified(c, 0, "the %s is %" PRIu64 ", but %s is in no local file", what, actual,
                                 name);
}

void check_user(Check *c) {
        judge_id(c, /* is_group= */ false);
}

void check_group(Check *c) {
        judge_id(c, /* is_group= */ true);
}

void check_dynamic_user(Check *c) {
        const char *name = c->sandbox->user.word;
        uint64_t uid = process_uid(c);

        if (uid_is_dynamic(uid))
                check_pass(c, "the user ID %" PRIu64 " is a dynamic one", uid);
        else if (uid == 0 && is_id_of(c, name, /* is_group= */ false, 0))
                check_warn(c, CODE_NO_EFFECT,
                           "Remove User=, or name another user, if the service can do without root.",
                           "the service runs as root, because a static user takes precedence");
        else if (uid != 0 && (is_id_of(c, name, /* is_group= */ false, uid) || runs_as_named_user(c)))
                check_info(c, "a static user %s exists, so systemd uses that (ID %" PRIu64 ")", name, uid);
        else if (uid != 0 && c->evidence->running && !process_predates_line(c))
                check_unverified(c, -EUNSEEN, "it may be a static user that is in no local file");
        else
                check_not_enforced(c, "the user ID %" PRIu64 " is not a dynamic one", uid);
}

void check_supplementary_groups(Check *c) {
        _cleanup_(strv_done) Strv groups = { 0 };
        _cleanup_free_ char *text = NULL;

        int r = ask_text(c->evidence, ASK_GROUPS, NULL, &text);
        if (r < 0) {
                check_unverified(c, r, "cannot list the groups");
                return;
        }
        strv_split(&groups, text, " ");

        STRV_FOREACH(name, &c->setting->words) {
                bool member =
                        is_id_of(c, *name, /* is_group= */ true, ask(c->evidence, ASK_GID, NULL).value);

                for (size_t i = 0; i < groups.n && !member; i++)
                        member = is_id_of(c, *name, /* is_group= */ true, strv_get_u64(&groups, i));

                c->entry = *name;
                if (member)
                        continue;
                if (id_of(c, *name, /* is_group= */ true) == ID_UNKNOWN)
                        check_unverified(c, 0, "the group %s is in no local file", *name);
                else if (strv_contains(&groups, OVERFLOW_ID_TEXT) &&
                         process_has_own_namespace(c, "user") != 0)
                        check_unverified(c, 0, "the user namespace hides whether %s is among the groups",
                                         *name);
                else if (may_have_switched(c, CAP_SETGID)) {
                        check_info(c, "the service has left the group %s", *name);
                        return;
                } else
                        check_not_enforced(c, "the service is not in the group %s", *name);
        }

        check_pass(c, "the service is in all %zu groups", c->setting->words.n);
}

static char *name_group(const Run *run, uint64_t id) {
        if (id == OVERFLOW_ID && run->sandbox->private_users.on)
                return xstrdup("what PrivateUsers= shows as nogroup");

        FOREACH_ARRAY(known, run->host->ids, run->host->n_ids)
                if (known->is_group && known->id == id)
                        return xstrdup(known->name);
        return xformat("group %" PRIu64, id);
}

/* An empty SupplementaryGroups= reads like "no groups", but systemd always adds those of the user. */
void warn_of_kept_groups(Run *run) {
        const Directive *d = directives + DIRECTIVE_supplementary_groups;
        const Source *line = &run->sandbox->empty_groups;
        _cleanup_(strv_done) Strv ids = { 0 }, names = { 0 };

        if (line->line == 0)
                return;

        _cleanup_(answer_done) Answer groups = ask(run->evidence, ASK_GROUPS, NULL);
        uint64_t primary = ask(run->evidence, ASK_GID, NULL).value, id;

        strv_split(&ids, groups.text ?: "", " ");
        STRV_FOREACH(word, &ids)
                if (parse_u64(*word, 10, &id) >= 0 && id != primary) {
                        _cleanup_free_ char *name = name_group(run, id);

                        strv_add_unique(&names, name);
                }
        if (names.n == 0)
                return;

        _cleanup_free_ char *list = strv_join(&names, ", ");
        report_add(run->report,
                   &(Finding){ .status = STATUS_WARN,
                               .code = CODE_GROUPS_KEPT,
                               .name = d->name,
                               .directive = d->key,
                               .file = line->file,
                               .line = line->line,
                               .fix = codes[CODE_GROUPS_KEPT].fix },
                   "an empty value drops none of the user's own groups, so the service is still in %s",
                   list);
}
