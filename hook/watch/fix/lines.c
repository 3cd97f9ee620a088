/* SPDX-License-Identifier: MIT */

/* Makes a change in a Sandbox, unless it is needless there or its line would take something away. */

#include "lines.h"
#include "generator/lib/model/values.h"
#include "generator/lib/policy/requirements/levels.h"

#include "generator/lib/model/format.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/mount-rules.h"
#include "generator/lib/model/to-text.h"
#include "spelling.h"

static char *difference(const Progress *p, const Draft *to, char **ret_why) {
        char *lines;

        return sandbox_difference_to_text(&p->draft.sandbox, &to->sandbox, &lines, ret_why) < 0 ? NULL :
                                                                                                  lines;
}

static bool step_names_entry(const Sandbox *s, const Step *step, const Entry *entry) {
        _cleanup_free_ char *inside = sandbox_locate(s, entry);

        return !entry->implied && STR_IN_SET(step->change.item, entry->path, inside);
}

bool step_finds_entry(Progress *p, const Step *step) {
        const Setting *list = draft_setting(&p->draft, step->change.key);

        if (!list || !key_lists_entries(step->change.key))
                return list == &p->draft.sandbox.secure_bits;

        FOREACH_ENTRY(entry, list)
                if (step_names_entry(&p->draft.sandbox, step, entry))
                        return true;
        return false;
}

static void remove_secure_bit(const UnitContext *unit, Setting *bits, const char *name) {
        _cleanup_(value_done) Value value = { 0 };

        value_parse(directives + DIRECTIVE_secure_bits, name, unit, &value);
        if (value.n_items == 1)
                bits->number &= ~value.items->number;
        bits->on = bits->number != 0;
}

char *lines_for_rewrite(Progress *p, const Step *steps, size_t n, char **ret_why) {
        _cleanup_(draft_done) Draft to;
        size_t n_kept = 0;

        draft_read(p->unit, p->lines.text, &to);

        Setting *list = draft_setting(&to, steps->change.key);
        FOREACH_ENTRY(entry, list) {
                bool stays = true;

                FOREACH_ARRAY(step, steps, n)
                        if (step_names_entry(&to.sandbox, step, entry)) {
                                stays = stays && step->change.kind == CHANGE_OPTIONAL;
                                entry->optional = true;
                        }
                if (stays)
                        list->entries[n_kept++] = *entry;
        }
        list->n_entries = n_kept;

        FOREACH_ARRAY(step, steps, list == &to.sandbox.secure_bits ? n : 0)
                remove_secure_bit(&to.context, list, step->change.item);
        return difference(p, &to, ret_why);
}

/* Whether a line of the drop-in already grants as much on a path above. The unit's own lines do not count:
 * they did not help, perhaps because of a symlink. */
static bool is_below_granted_path(const Progress *p, const char *key, const char *path) {
        const bool is_bind = startswith(key, "Bind"),
                   writes = STR_IN_SET(key, "ReadWritePaths", "BindPaths");
        _cleanup_(mount_rules_done) MountRules rules = { 0 };
        _cleanup_(sandbox_done) Sandbox own = { 0 };

        if (!is_bind && !writes && !streq(key, "ExecPaths"))
                return false;

        unsigned wanted = writes ? RULE_WRITABLE :
                is_bind          ? RULE_BIND :
                                   RULE_EXEC,
                 asked = RULE_INACCESSIBLE |
                (writes          ? RULE_READ_ONLY | RULE_WRITABLE | RULE_TMPFS | RULE_IMPLICIT :
                         is_bind ? RULE_REPLACES :
                                   RULE_NOEXEC | RULE_EXEC);

        mount_rules_load(&p->draft.sandbox, &rules);
        sandbox_from_text(&p->draft.drop_in, &p->draft.context, &own);

        const MountRule *rule = mount_rules_decide(&rules, path, asked);
        if (!rule || !(rule->kind & wanted) || (is_bind && !(rule->kind & RULE_BIND)))
                return false;
        if (!rule->entry)
                return strv_contains(&own.directories, rule->path);

        FOREACH_ENTRY(entry, sandbox_get(&own, rule->from))
                if (streq(entry->path, rule->entry->path))
                        return !is_bind || streq(entry->source, entry->path);
        return false;
}

static bool is_device_allowed(const Sandbox *s, const Entry *device) {
        /* Without a policy, the first entry would close every other device. */
        if (!s->device_allow.on && !STR_IN_SET(s->device_policy.word, "closed", "strict"))
                return true;

        FOREACH_ENTRY(entry, &s->device_allow)
                if (streq(entry->path, device->path) && in_charset(device->options, entry->options))
                        return true;
        return false;
}

static bool entry_is_needless(Progress *p, const Step *step) {
        const Entry *entry = &step->entry;
        const char *key = step->change.key;

        if (streq(key, "DeviceAllow"))
                return is_device_allowed(&p->draft.sandbox, entry);

        FOREACH_ENTRY(other, draft_setting(&p->draft, key))
                if (streq(other->path, entry->path) && other->in_root == entry->in_root &&
                    streq(other->source, entry->source ?: ""))
                        return true;

        _cleanup_free_ char *inside = step_path_inside(&p->draft.sandbox, step);
        return streq(entry->source ?: entry->path, entry->path) && is_below_granted_path(p, key, inside);
}

static char *add_entry(Progress *p, const Step *step, char **ret_why) {
        _cleanup_(draft_done) Draft to;

        draft_read(p->unit, p->lines.text, &to);
        sandbox_add_entry(&to.sandbox, draft_setting(&to, step->change.key), step->entry);
        return difference(p, &to, ret_why);
}

/* A name on a line without "~" joins an allow list, and leaves a deny list. As a list's first line it would
 * deny all else. */
static bool name_is_needless(const Sandbox *s, const Directive *d) {
        return !sandbox_get(s, d)->on && d->syntax >= SYNTAX_ARCHITECTURES &&
                d != directives + DIRECTIVE_ambient_capabilities;
}

/* A limit never goes down, whether the unit or an earlier step has set it. */
static char *raise_limit(const Sandbox *s, const Directive *d, const Setting *wanted, const char *line) {
        const Setting *now = sandbox_get(s, d);
        _cleanup_(strv_done) Strv value = { 0 };

        if (now->n_sources == 0 || now->written.n > 0 || wanted->written.n > 0 ||
            (wanted->number >= now->number && wanted->soft >= now->soft))
                return xformat("%s\n", line);
        if (wanted->number <= now->number && wanted->soft <= now->soft)
                return xstrdup("");

        setting_format(d,
                       &(Setting){ .number = MAX(wanted->number, now->number),
                                   .soft = MAX(wanted->soft, now->soft) },
                       &value);
        return xformat("%s=%s\n", d->key, value.items[0]);
}

/* What another setting implies, no line takes back. */
static bool stays_implied(const Sandbox *from, const Sandbox *to, const Directive *d, const char *wanted) {
        const Setting *setting = sandbox_get(to, d);

        return d->syntax <= SYNTAX_CHOICE && !isempty(setting->implied_by) &&
                !streq(setting->word, wanted) &&
                level_of(d, setting->word) >= level_of(d, sandbox_get(from, d)->word);
}

/* A name or a value is its own line. The difference would spell a deny list that it empties as a reset. */
static char *append_line(Progress *p, const Change *change, const char *line, char **ret_why) {
        const Directive *d = directive_find(change->key);
        const Sandbox *s = &p->draft.sandbox;
        bool sets = change->kind == CHANGE_SET;

        if (sets && !directive_is_limit(d) && unit_text_last(&p->draft.drop_in, change->key) &&
            (!d || d->syntax <= SYNTAX_DELEGATE))
                return xstrdup("");
        if (!d)
                return xformat("%s\n", line);
        if (change->kind == CHANGE_ALLOW && name_is_needless(s, d))
                return xstrdup("");

        /* A line that sets a list would add to it. */
        bool resets = sets && d->syntax > SYNTAX_DELEGATE && !STR_IN_SET(change->item, "", "~") &&
                parse_boolean(change->item) < 0;
        _cleanup_free_ char *lines = resets ? xformat("%s=\n%s\n", d->key, line) : xformat("%s\n", line),
                            *all = xformat("%s%s", p->lines.text ?: "", lines), *why = NULL;
        _cleanup_(draft_done) Draft to;

        draft_read(p->unit, all, &to);

        if (sets && stays_implied(s, &to.sandbox, d, change->item)) {
                *ret_why = xformat("%s would do nothing, because %s= overrules it", line,
                                   sandbox_get(&to.sandbox, d)->implied_by);
                return NULL;
        }

        _cleanup_free_ char *changed = difference(p, &to, &why);
        if (changed && isempty(changed))
                return xstrdup("");
        if (sets && directive_is_limit(d))
                return raise_limit(s, d, sandbox_get(&to.sandbox, d), line);
        return TAKE(lines);
}

char *lines_for_step(Progress *p, const Step *step, char **ret_why) {
        const Change *change = &step->change;
        _cleanup_free_ char *line = change_spell(change, ret_why);

        if (!line)
                return NULL;
        if (step->entry.path)
                return entry_is_needless(p, step) ? xstrdup("") : add_entry(p, step, ret_why);
        return append_line(p, change, line, ret_why);
}
