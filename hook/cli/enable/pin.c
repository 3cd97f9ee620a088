/* SPDX-License-Identifier: MIT */

/* Decides which settings a pin requires. */

/* The model spells their values, with specifiers and shares as they were written, so that the pin follows
 * the instance and the host. */

#include "pin.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/call-filter.h"
#include "generator/lib/model/format.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/setting.h"
#include "generator/lib/policy/opt-in.h"
#include "generator/lib/policy/requirements/require.h"
#include "generator/lib/policy/requirements/strictness.h"
#include "generator/lib/policy/text/lint.h"

/* Where a service that gets tighter may need an exception. Parents come first. */
static const char *const usual_dirs[] = {
        "/boot",      "/dev",     "/etc",     "/home",      "/media",   "/mnt", "/opt",
        "/root",      "/run",     "/srv",     "/sys",       "/tmp",     "/usr", "/var",
        "/var/cache", "/var/lib", "/var/log", "/var/spool", "/var/tmp",
};

typedef struct Maker {
        const UnitText *text;
        const UnitContext *unit;
        Sandbox sandbox;
        MountRules rules;
        Strv values;
} Maker;

static void maker_load(Maker *m, const UnitText *text, const UnitContext *unit) {
        _cleanup_(report_done) Report ignored = { 0 };

        *m = (Maker){ .text = text, .unit = unit };
        sandbox_from_text(text, unit, &m->sandbox);

        /* This marks the settings that ExecStart= or the probe runs without. */
        lint_unit(&(Lint){ .text = text, .unit = *unit, .report = &ignored }, &m->sandbox);
        mount_rules_load(&m->sandbox, &m->rules);
}

static void maker_done(Maker *m) {
        mount_rules_done(&m->rules);
        sandbox_done(&m->sandbox);
        strv_done(&m->values);
}

/* A NULL value gives the directive's name alone. In a requirement, "#;," have a meaning of their own. */
static void require(Maker *m, const Directive *d, const char *value) {
        const char *quote = value && strpbrk(value, WHITESPACE "\\\"'#;,") ? "\"" : "";
        Buffer b = { 0 };

        buffer_addf(&b, "%s%s%s", quote, d->key, value ? "=" : "");
        for (const char *c = value ?: ""; *c; c++)
                buffer_addf(&b, "%s%c", strchr("\\\"#;,", *c) ? "\\" : "", *c);
        buffer_add(&b, quote);
        strv_consume(&m->values, buffer_finish(&b));
}

static void require_list(Maker *m, const Directive *d, bool inverted, const Strv *items) {
        _cleanup_free_ char *joined = strv_join(items, " "),
                            *value = xformat("%s%s", inverted ? "~" : "", joined);

        require(m, d, value);
}

/* The path alone, without "-" or "+". */
static char *format_path(const Directive *d, const char *path, const char *written) {
        return entry_format(
                d,
                &(Entry){
                        .path = path, .source = path, .written_path = written, .written_source = written });
}

static void pin_list(Maker *m, const Directive *d) {
        const Setting *setting = sandbox_get(&m->sandbox, d);
        _cleanup_(strv_done) Strv items = { 0 };

        setting_format(d, setting, &items);
        FOREACH_ENTRY(entry, setting)
                if (entry->implied)
                        strv_consume(&items, entry_format(d, entry));

        if (items.n == 0 &&
            (d->syntax == SYNTAX_FAMILIES || d == directives + DIRECTIVE_restrict_namespaces))
                strv_add(&items, d->syntax == SYNTAX_FAMILIES ? "none" : "yes");
        require_list(m, d, setting_is_inverted(d, setting), &items);
}

/* One that another setting cancels is left out later, and must not take the others with it. */
static void pin_each_item(Maker *m, const Directive *d) {
        _cleanup_(strv_done) Strv items = { 0 };

        setting_format(d, sandbox_get(&m->sandbox, d), &items);
        STRV_FOREACH(item, &items)
                require(m, d, *item);
}

/* A requirement names a path as the service sees it. */
static void pin_protected_paths(Maker *m, const Directive *d) {
        FOREACH_ENTRY(e, sandbox_get(&m->sandbox, d)) {
                _cleanup_free_ char *inside = sandbox_locate(&m->sandbox, e);

                /* The name of an instance can spell a line break. */
                bool moved = inside && !streq(inside, e->path) && !strpbrk(inside, "\n\r");
                _cleanup_free_ char *value = format_path(d, e->path, moved ? inside : e->written_path);

                require(m, d, value);
        }
}

static bool rule_hides(const MountRule *rule) {
        return (rule->kind & (RULE_INACCESSIBLE | RULE_TMPFS)) ||
                ((rule->kind & RULE_WRITABLE) && rule->from &&
                 (startswith(rule->from->key, "Private") || streq(rule->from->key, "ProtectControlGroups")));
}

/* A directory that is bound onto itself is one more way to make it read-only. */
static void pin_read_only_binds(Maker *m) {
        const Directive *d = directives + DIRECTIVE_read_only_paths;

        FOREACH_ENTRY(e, &m->sandbox.bind_read_only_paths)
                if (!sandbox_has_root(&m->sandbox) && !e->written_path && !e->written_source &&
                    streq(e->source, e->path) &&
                    !mount_rules_decide(&m->rules, e->path, RULE_INACCESSIBLE | RULE_TMPFS)) {
                        _cleanup_free_ char *value = format_path(d, e->path, NULL);

                        require(m, d, value);
                }
}

/* Whether an entry of this list could give back what the rule takes away. */
static bool grant_can_undo(const Directive *d, const MountRule *rule) {
        switch (d - directives) {
        case DIRECTIVE_read_write_paths:
                return rule->kind & RULE_READ_ONLY;
        case DIRECTIVE_exec_paths:
                return rule->kind & RULE_NOEXEC;
        case DIRECTIVE_bind_paths:
                return (rule->kind & (RULE_READ_ONLY | RULE_NOEXEC)) || rule_hides(rule);
        default:
                return (rule->kind & RULE_NOEXEC) || rule_hides(rule);
        }
}

/* Whether the service gains nothing by an entry in this directory. For the rules above it, another list may
 * be the measure. */
static bool grant_is_harmless(const Maker *m, const Directive *d, const Directive *from_above,
                              const char *dir) {
        const Sandbox *s = &m->sandbox;

        if (d->syntax == SYNTAX_BINDS &&
            (sandbox_has_root(s) ||
             ((streq(dir, "/") || path_below(dir, "/proc")) &&
              (s->protect_proc.on || s->proc_subset.on || s->private_pids.on))))
                return false;

        FOREACH_MOUNT_RULE(rule, &m->rules)
                if (path_below(rule->path, dir) ?
                            grant_can_undo(d, rule) :
                            path_below(dir, rule->path) && grant_can_undo(from_above, rule))
                        return false;
        return true;
}

/* The most that the list may have: its entries, and the directories in which nothing is taken away now. So
 * ProtectSystem=full can still become strict, with an exception for /var/lib/x. */
static void pin_granted_paths(Maker *m, const Directive *d) {
        _cleanup_(strv_done) Strv items = { 0 };

        if (grant_is_harmless(m, d, d, "/"))
                return;

        FOREACH_ELEMENT(dir, usual_dirs)
                if ((items.n == 0 || !path_below(*dir, items.items[items.n - 1])) &&
                    grant_is_harmless(m, d, d, *dir))
                        strv_add(&items, *dir);

        /* What is writable already may be bound back into a tmpfs that comes to hide its neighbours. */
        if (d == directives + DIRECTIVE_bind_paths)
                FOREACH_ENTRY(e, &m->sandbox.read_write_paths)
                        if (grant_is_harmless(m, d, directives + DIRECTIVE_bind_read_only_paths, e->path))
                                strv_consume(&items, format_path(d, e->path, e->written_path));
        if (d == directives + DIRECTIVE_bind_read_only_paths)
                setting_format(d, &m->sandbox.bind_paths, &items);
        setting_format(d, sandbox_get(&m->sandbox, d), &items);
        require_list(m, d, /* inverted= */ false, &items);
}

static void list_calls_still_denied(const Maker *m, const char *name, Strv *denied) {
        const NameTable *table = &system_call_table;
        const Group *group = group_find(table, name);
        CallFilter filter;

        call_filter_load(&m->sandbox, &filter);
        if (!group && !call_filter_allows(&filter, name))
                strv_add_unique(denied, name);

        FOREACH_ARRAY(call, table->members, group ? table->n_members : 0)
                if (group_has(group, call, m->unit->version) && system_call_find(call->name) &&
                    !call_filter_allows(&filter, call->name))
                        strv_add_unique(denied, call->name);
}

/* A group has more members after an upgrade of systemd, so a pin names the groups that the lines name. It
 * requires no more than all the allowing lines have, and nothing of what is denied in the end. */
static void pin_calls(Maker *m, const Directive *d) {
        const Setting *setting = sandbox_get(&m->sandbox, d);
        _cleanup_(strv_done) Strv allowed = { 0 }, denied = { 0 };
        char *const *last_allowed = NULL;

        STRV_FOREACH(term, &setting->terms)
                if (**term != '~')
                        last_allowed = term;

        STRV_FOREACH(term, &setting->terms)
                if (**term != '~')
                        strv_add_unique(&allowed, *term);
                else if (last_allowed && term < last_allowed)
                        list_calls_still_denied(m, *term + 1, &denied);
                else
                        strv_add_unique(&denied, *term + 1);

        if (allowed.n == 0)
                strv_add(&allowed, "@default");
        if (setting->allow_list)
                require_list(m, d, /* inverted= */ false, &allowed);
        if (denied.n > 0)
                require_list(m, d, /* inverted= */ true, &denied);
}

/* The same for file systems, but lines of both kinds are pinned by their outcome. */
static void pin_file_systems(Maker *m, const Directive *d) {
        const Setting *setting = sandbox_get(&m->sandbox, d);
        _cleanup_(strv_done) Strv names = { 0 };

        STRV_FOREACH(term, &setting->terms)
                if ((**term != '~') == setting->allow_list)
                        strv_add(&names, *term + !setting->allow_list);

        if (names.n < setting->terms.n)
                pin_list(m, d);
        else
                require_list(m, d, !setting->allow_list, &names);
}

static void pin_restriction(Maker *m, const Directive *d) {
        /* Which kind of PrivateTmp= is implied differs from one systemd to the next. */
        if (d == directives + DIRECTIVE_private_tmp && !isempty(m->sandbox.private_tmp.implied_by))
                require(m, d, "yes");
        else if (d->syntax == SYNTAX_PATHS)
                pin_protected_paths(m, d);
        else if (d->syntax == SYNTAX_SYSCALLS)
                pin_calls(m, d);
        else if (d->syntax == SYNTAX_FILE_SYSTEMS)
                pin_file_systems(m, d);
        else if (syntax_is_mask(d->syntax) || syntax_is_filter(d->syntax) || d->syntax == SYNTAX_CPUS ||
                 d->syntax == SYNTAX_ARCHITECTURES)
                pin_list(m, d);
        else
                pin_each_item(m, d);
}

/* A list of what is allowed is pinned even if it is empty, but only where it could undo something. Otherwise
 * it would block a new restriction that needs an exception. */
static void pin_grant(Maker *m, const Directive *d) {
        const Sandbox *s = &m->sandbox;
        const Setting *setting = sandbox_get(s, d);
        bool root = sandbox_credentials(s).root_user;

        switch (d - directives) {
        case DIRECTIVE_read_write_paths:
        case DIRECTIVE_exec_paths:
        case DIRECTIVE_bind_paths:
        case DIRECTIVE_bind_read_only_paths:
                pin_granted_paths(m, d);
                break;
        case DIRECTIVE_ambient_capabilities:
        case DIRECTIVE_supplementary_groups:
                if (!root)
                        pin_list(m, d);
                break;
        case DIRECTIVE_ip_address_allow:
                if (setting->on || s->ip_address_deny.on)
                        pin_list(m, d);
                break;
        case DIRECTIVE_socket_bind_allow:
                if (s->socket_bind_deny.on)
                        pin_list(m, d);
                break;
        case DIRECTIVE_device_allow:
                if (setting->on || s->device_policy.on || s->private_devices.on)
                        pin_list(m, d);
                break;
        case DIRECTIVE_notify_access:
                require(m, d, setting->on ? setting->word : "main");
                break;
        case DIRECTIVE_delegate:
                if (!setting->on)
                        require(m, d, "no");
                break;
        case DIRECTIVE_delegate_namespaces:
                if (s->version >= d->since)
                        pin_list(m, d);
                break;
        default:
                break;
        }
}

/* False for a value such as KeyringMode=shared, without which the service would be as tight or tighter. */
static bool restricts(const Maker *m, const Directive *d) {
        const Sandbox *s = &m->sandbox;
        const Setting *setting = sandbox_get(s, d);

        if (!setting->on || d->syntax == SYNTAX_IMAGES || d == directives + DIRECTIVE_cpu_set_partition ||
            (d->syntax == SYNTAX_CHOICE && streq(setting->word, "shared")) ||
            (d->syntax == SYNTAX_OOM_SCORE && (int64_t) setting->number <= 0))
                return false;

        _cleanup_free_ char *shortfall =
                comparison_bare_shortfall(&(Comparison){ .loaded = s, .written = s, .directive = d });
        return !shortfall;
}

static void pin_settings(Maker *m) {
        const Sandbox *s = &m->sandbox;

        FOREACH_DIRECTIVE(d)
                if (directive_grants(d))
                        pin_grant(m, d);
                else if (restricts(m, d))
                        pin_restriction(m, d);

        pin_read_only_binds(m);
        if (s->scope == SCOPE_SYSTEM && !s->group.on && !sandbox_credentials(s).root_group &&
            s->user.written.n == 0)
                require(m, directives + DIRECTIVE_group, NULL);
}

/* Has the gate's own rule say which of the values the unit meets. NULL if they do not fit into a unit. */
static bool *judge_values(const Maker *m, const Strv *values) {
        _cleanup_(unit_text_done) UnitText text = { .n_bytes = m->text->n_bytes,
                                                    .n_words = m->text->n_words,
                                                    .n_read = m->text->n_read };
        _cleanup_(policy_done) Policy policy = { 0 };
        _cleanup_(report_done) Report ignored = { 0 };
        _cleanup_(buffer_done) Buffer data = { 0 };

        buffer_add(&data, "[Service]\n");
        STRV_FOREACH(value, values)
                buffer_addf(&data, KEY_REQUIRE "=%s\n", *value);
        unit_text_parse(&text, DROP_IN_NAME, data.text, data.length);
        policy_parse(&text, &policy);
        if (text.oversized || policy.n_requirements != values->n)
                return NULL;

        bool *met = xcalloc(values->n + 1, sizeof(bool));
        rules_require(&(Baseline){ .policy = &policy,
                                   .text = m->text,
                                   .unit = m->unit,
                                   .loaded = &m->sandbox,
                                   .written = &m->sandbox,
                                   .ret_met = met },
                      &ignored);
        return met;
}

/* A value that the unit still meets is not given up, though the new pin may spell it differently. */
static void list_given_up(const Maker *m, const Map *pinned, Strv *ret) {
        _cleanup_(strv_done) Strv former = { 0 };

        pin_read(m->text, &former);

        _cleanup_free_ bool *met = judge_values(m, &former);
        for (size_t i = 0; i < former.n; i++)
                if (met ? !met[i] : !map_contains(pinned, former.items[i]))
                        strv_add(ret, former.items[i]);
}

int pin_make(const UnitText *text, const UnitContext *unit, Pin *ret) {
        _cleanup_(map_done) Map seen = { 0 };
        _cleanup_(maker_done) Maker m;

        maker_load(&m, text, unit);
        pin_settings(&m);

        _cleanup_free_ bool *met = judge_values(&m, &m.values);
        if (!met)
                return -E2BIG;

        *ret = (Pin){ 0 };
        for (size_t i = 0; i < m.values.n; i++)
                if (map_add_key(&seen, m.values.items[i]))
                        strv_add(met[i] ? &ret->values : &ret->left_out, m.values.items[i]);
        list_given_up(&m, &seen, &ret->given_up);

        FOREACH_DIRECTIVE(d)
                FOREACH_ARRAY(source, sandbox_get(&m.sandbox, d)->sources,
                              restricts(&m, d) ? sandbox_get(&m.sandbox, d)->n_sources : 0)
                        strv_add_unique(&ret->files, source->file);
        return 0;
}

void pin_done(Pin *pin) {
        strv_done(&pin->values);
        strv_done(&pin->left_out);
        strv_done(&pin->given_up);
        strv_done(&pin->files);
}

bool pin_is_met(const Strv *values, const UnitText *text, const UnitContext *unit) {
        _cleanup_(maker_done) Maker m;

        maker_load(&m, text, unit);

        _cleanup_free_ bool *met = judge_values(&m, values);
        return met && !memchr(met, false, values->n);
}

void pin_read(const UnitText *text, Strv *ret) {
        FOREACH_LINE(line, text)
                if (line_is_pinned(line))
                        strv_add(ret, line->value);
}

bool pin_is_in_force(const UnitText *text) {
        _cleanup_(policy_done) Policy policy = { 0 };

        policy_parse(text, &policy);
        FOREACH_REQUIREMENT(r, &policy)
                if (requirement_is_pinned(r))
                        return true;
        return false;
}
