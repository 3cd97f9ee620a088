/* SPDX-License-Identifier: MIT */

/* Who the service runs as. The hook looks names up in /etc/passwd and /etc/group alone: NSS may need the
 * very service that is waiting to start. */

#include <inttypes.h>

#include "checks.h"

#define OVERFLOW_ID 65534
#define GROUPS_MAX 65536

/* UINT64_MAX if the hook could not tell. */
static uint64_t id_of(const Check *c, const char *database, const char *name) {
        FOREACH_ROW(row, table_record(&c->plan->host, database))
                if (streq(strv_get(row, 0), name))
                        return row_get_u64(row, 1);
        return UINT64_MAX;
}

/* systemd sets $USER from its own look-up. */
static bool runs_as_named_user(const Check *c) {
        return table_is(c->loaded, "User", getenv("USER") ?: "");
}

static void judge_id(Check *c, const char *what, uint64_t wanted, uint64_t actual) {
        if (wanted == actual && (wanted == 0 || check_is_user_service(c)))
                check_info(c, "the %s is %" PRIu64 ", as the manager's is", what, actual);
        else if (wanted == actual)
                check_pass(c, "the %s is %" PRIu64 " (%s)", what, actual, c->value);
        else if (wanted != UINT64_MAX || actual == 0)
                check_fail(c, NULL, "the %s is %" PRIu64 ", not that of %s", what, actual, c->value);
        else if (runs_as_named_user(c))
                check_pass(c, "the %s is %" PRIu64 ", not root's", what, actual);
        else
                check_unverified(c, 0, "the %s is %" PRIu64 ", but %s is in no local file", what, actual,
                                 c->value);
}

void check_user(Check *c) {
        judge_id(c, "user ID", id_of(c, "Uid", c->value), c->process->uid);
}

void check_group(Check *c) {
        judge_id(c, "group ID", id_of(c, "Gid", c->value), c->process->gid);
}

void check_dynamic_user(Check *c) {
        const char *name = table_get(c->loaded, "User");
        uid_t uid = c->process->uid;

        if (uid_is_dynamic(uid))
                check_pass(c, "the user ID %u is a dynamic one", uid);
        else if (uid == 0 && id_of(c, "Uid", name) == 0)
                check_warn(c, "Remove User=, or name another user.",
                           "the service runs as root, because a static user takes precedence");
        else if (uid == id_of(c, "Uid", name) || (uid != 0 && runs_as_named_user(c)))
                check_info(c, "a static user %s exists, so systemd uses that (ID %u)", name, uid);
        else
                check_fail(c, NULL, "the user ID %u is not a dynamic one", uid);
}

void check_supplementary_groups(Check *c) {
        _cleanup_free_ gid_t *groups = xrealloc(NULL, GROUPS_MAX, sizeof(gid_t));

        int n = TRY_CALL(SYS_getgroups, GROUPS_MAX, groups);
        if (n < 0) {
                check_unverified(c, n, "cannot list the groups");
                return;
        }

        FOREACH_ROW(row, c->record) {
                uint64_t wanted = id_of(c, "Gid", c->entry = strv_get(row, 0));
                bool member = wanted == c->process->gid, unmapped = false;

                FOREACH_ARRAY(group, groups, (size_t) n) {
                        member = member || *group == wanted;
                        unmapped = unmapped || *group == OVERFLOW_ID;
                }

                if (member)
                        continue;
                if (wanted == UINT64_MAX)
                        check_unverified(c, 0, "the group %s is in no local file", c->entry);
                else if (unmapped && has_own_namespace(c->plan, "user") != 0)
                        check_unverified(c, 0, "the user namespace hides whether %s is among the groups",
                                         c->entry);
                else
                        check_fail(c, NULL, "the service is not in the group %s", c->entry);
        }

        check_pass(c, "the service is in all %zu groups", c->record->n_rows);
}
