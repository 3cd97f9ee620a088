/* SPDX-License-Identifier: MIT */

/* Writes a sandbox as requirements. Values are taken as they were written wherever that can be done: a
 * specifier must follow the instance and the host, and a group of calls must follow an upgrade of systemd.
 */

#include <linux/capability.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/call-filter.h"
#include "generator/lib/model/declaration.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/policy/opt-in.h"
#include "generator/lib/policy/requirements/require.h"
#include "generator/lib/policy/requirements/strictness.h"
#include "generator/lib/policy/text/lint.h"
#include "generator/lib/unit/groups.h"
#include "generator/lib/unit/vocabulary.h"
#include "pin.h"

#define FOREACH_ITEM(item, a) FOREACH_ARRAY(item, (a)->value.items, (a)->value.n_items)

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

static void add_escaped(Buffer *b, const char *s, const char *special) {
        for (; *s; s++) {
                if (*s == '\\' || strchr(special, *s))
                        buffer_add(b, "\\");
                buffer_add_bytes(b, s, 1);
        }
}

/* A NULL value gives the directive's name alone. */
static void require(Maker *m, const Directive *d, const char *value) {
        const char *quote = value && strpbrk(value, WHITESPACE "\\\"'#;,") ? "\"" : "";
        Buffer b = { 0 };

        buffer_addf(&b, "%s%s%s", quote, d->key, value ? "=" : "");
        add_escaped(&b, value ?: "", "\"#;,");
        buffer_add(&b, quote);
        strv_consume(&m->values, buffer_finish(&b));
}

static void require_list(Maker *m, const Directive *d, const char *prefix, const Strv *items) {
        _cleanup_free_ char *joined = strv_join(items, " "), *value = xformat("%s%s", prefix, joined);

        require(m, d, value);
}

/* So that the directive's parser gets the same item again. These syntaxes leave the quotes in it. */
static char *quote_item(const Directive *d, const char *written) {
        Buffer b = { 0 };

        /* Only the last bind of a line may end in a colon. */
        if (d->syntax == SYNTAX_BINDS && endswith(written, ":") && !endswith(written, "\\:"))
                return xstrndup(written, strlen(written) - 1);
        if (d->syntax < SYNTAX_WORDS || d->syntax == SYNTAX_BINDS)
                return xstrdup(written);

        add_escaped(&b, written, WHITESPACE "\"'");
        return buffer_finish(&b);
}

/* systemd takes these, but they come to nothing: an empty range, and a limit that a later one replaces. */
static bool item_is_void(const Maker *m, const Directive *d, const Item *item) {
        if (d->syntax != SYNTAX_IO_LIMIT)
                return d->syntax == SYNTAX_CPUS && item->soft > item->number;

        FOREACH_ENTRY(entry, sandbox_get(&m->sandbox, d))
                if (streq(entry->path, item->entry.path) && entry->limit == item->entry.limit)
                        return false;
        return true;
}

static void list_items(const Maker *m, const Directive *d, Strv *items) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };

        declaration_parse(m->text, m->unit, d, &declaration);
        FOREACH_IN_FORCE(a, &declaration)
        FOREACH_ITEM(item, a)
        if (!item_is_void(m, d, item))
                strv_consume(items, quote_item(d, item->written));
}

static void pin_list(Maker *m, const Directive *d) {
        _cleanup_(strv_done) Strv items = { 0 };

        list_items(m, d, &items);
        require_list(m, d, "", &items);
}

/* One that another setting cancels is left out later, and must not take the others with it. */
static void pin_each_item(Maker *m, const Directive *d) {
        _cleanup_(strv_done) Strv items = { 0 };

        list_items(m, d, &items);
        STRV_FOREACH(item, &items)
                require(m, d, *item);
}

/* A requirement names a path as the service sees it. */
static void pin_protected_paths(Maker *m, const Directive *d) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };

        declaration_parse(m->text, m->unit, d, &declaration);
        FOREACH_IN_FORCE(a, &declaration)
        FOREACH_ITEM(item, a) {
                _cleanup_free_ char *inside = sandbox_locate(&m->sandbox, &item->entry);

                /* The name of an instance can spell a line break. */
                bool moved = inside && !streq(inside, item->entry.path) && !strpbrk(inside, "\n\r");
                _cleanup_free_ char *value =
                        quote_item(d, moved ? inside : path_entry_parse(item->written, NULL, NULL));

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
        _cleanup_(declaration_done) Declaration declaration = { 0 };
        const Directive *d = directives + DIRECTIVE_read_only_paths;

        declaration_parse(m->text, m->unit, directives + DIRECTIVE_bind_read_only_paths, &declaration);
        FOREACH_IN_FORCE(a, &declaration)
        FOREACH_ITEM(item, a)
        if (!sandbox_has_root(&m->sandbox) && !strchr(item->written, '%') &&
            streq(item->entry.source, item->entry.path) &&
            !mount_rules_decide(&m->rules, item->entry.path, RULE_INACCESSIBLE | RULE_TMPFS)) {
                _cleanup_free_ char *value = quote_item(d, item->entry.path);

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

/* What is writable already may be bound back into a tmpfs that comes to hide its neighbours. */
static void list_writable_paths(const Maker *m, Strv *items) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };

        declaration_parse(m->text, m->unit, directives + DIRECTIVE_read_write_paths, &declaration);
        FOREACH_IN_FORCE(a, &declaration)
        FOREACH_ITEM(item, a)
        if (grant_is_harmless(m, directives + DIRECTIVE_bind_paths,
                              directives + DIRECTIVE_bind_read_only_paths, item->entry.path)) {
                Buffer b = { 0 };

                add_escaped(&b, path_entry_parse(item->written, NULL, NULL), WHITESPACE "\"':");
                strv_consume(items, buffer_finish(&b));
        }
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

        if (d == directives + DIRECTIVE_bind_paths)
                list_writable_paths(m, &items);
        if (d == directives + DIRECTIVE_bind_read_only_paths)
                list_items(m, directives + DIRECTIVE_bind_paths, &items);
        list_items(m, d, &items);
        require_list(m, d, "", &items);
}

static void pin_devices(Maker *m, const Directive *d) {
        const Setting *setting = sandbox_get(&m->sandbox, d);
        _cleanup_(strv_done) Strv items = { 0 };

        /* What other settings imply comes after the written entries. */
        list_items(m, d, &items);
        for (size_t i = items.n; i < setting->n_entries; i++)
                strv_consume(&items,
                             xformat("%s %s", setting->entries[i].path, setting->entries[i].options));
        require_list(m, d, "", &items);
}

static void pin_capabilities(Maker *m, const Directive *d) {
        const Setting *setting = sandbox_get(&m->sandbox, d);
        _cleanup_(strv_done) Strv names = { 0 };

        /* Only a list with "~" has the capabilities that are yet to be invented. */
        bool inverted = capability_in(setting->number, 62);
        for (unsigned i = 0; i <= CAP_LAST_CAP; i++)
                if (capability_in(setting->number, i) != inverted)
                        strv_consume(&names, capability_name((int) i));
        require_list(m, d, inverted ? "~" : "", &names);
}

static void pin_flags(Maker *m, const Directive *d) {
        _cleanup_(strv_done) Strv all = { 0 }, names = { 0 };
        _cleanup_free_ char *list = item_names(d);

        strv_split(&all, list, " ");
        STRV_FOREACH(name, &all) {
                Item flag = { .written = *name };

                if (parse_flag(&(ItemParser){ .directive = d }, &flag) == ACCEPTED &&
                    (sandbox_get(&m->sandbox, d)->number & flag.number))
                        strv_add(&names, *name);
        }
        require_list(m, d, names.n == 0 && d == directives + DIRECTIVE_restrict_namespaces ? "yes" : "",
                     &names);
}

/* Lines of both kinds make no one list, so then the outcome is spelt out. */
static void pin_names(Maker *m, const Directive *d) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };
        const Setting *setting = sandbox_get(&m->sandbox, d);
        _cleanup_(strv_done) Strv items = { 0 };
        bool mixed = false;

        declaration_parse(m->text, m->unit, d, &declaration);
        FOREACH_IN_FORCE(a, &declaration)
        mixed = mixed || a->value.inverted == setting->allow_list || a->value.is_keyword;

        if (mixed)
                STRV_FOREACH(name, &setting->words)
                        strv_consume(&items, quote_item(d, *name));
        else
                list_items(m, d, &items);
        require_list(m, d, !setting->allow_list ? "~" : items.n == 0 ? "none" : "", &items);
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

/* Two requirements: no more than all the allowing lines have, and nothing of what is denied in the end. */
static void pin_calls(Maker *m, const Directive *d) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };
        _cleanup_(strv_done) Strv allowed = { 0 }, denied = { 0 };
        const Assignment *last_allowing = NULL;

        declaration_parse(m->text, m->unit, d, &declaration);
        FOREACH_IN_FORCE(a, &declaration)
        if (!a->value.inverted)
                last_allowing = a;

        FOREACH_IN_FORCE(a, &declaration)
        FOREACH_ITEM(item, a) {
                _cleanup_free_ char *name = xstrndup(item->written, strcspn(item->written, ":"));

                if (a->value.inverted && last_allowing && a < last_allowing)
                        list_calls_still_denied(m, name, &denied);
                else
                        strv_add_unique(a->value.inverted ? &denied : &allowed, name);
        }

        if (sandbox_get(&m->sandbox, d)->allow_list)
                require_list(m, d, allowed.n > 0 ? "" : "@default", &allowed);
        if (denied.n > 0)
                require_list(m, d, "~", &denied);
}

static void pin_restriction(Maker *m, const Directive *d) {
        const Setting *setting = sandbox_get(&m->sandbox, d);

        switch (d->syntax) {
        case SYNTAX_BOOLEAN:
        case SYNTAX_CHOICE:
                /* Which kind of PrivateTmp= is implied differs from one systemd to the next. */
                require(m, d,
                        d == directives + DIRECTIVE_private_tmp && !isempty(setting->implied_by) ?
                                "yes" :
                                setting->word);
                break;
        case SYNTAX_PATHS:
                pin_protected_paths(m, d);
                break;
        case SYNTAX_CAPABILITIES:
                pin_capabilities(m, d);
                break;
        case SYNTAX_NAMESPACES:
        case SYNTAX_SECURE_BITS:
                pin_flags(m, d);
                break;
        case SYNTAX_SYSCALLS:
                pin_calls(m, d);
                break;
        case SYNTAX_FAMILIES:
        case SYNTAX_FILE_SYSTEMS:
        case SYNTAX_INTERFACES:
                pin_names(m, d);
                break;
        case SYNTAX_CPUS:
        case SYNTAX_ARCHITECTURES:
                pin_list(m, d);
                break;
        default:
                pin_each_item(m, d);
        }
}

/* A list of what is allowed is pinned even if it is empty, but only where it could undo something. Otherwise
 * it would stand in the way of a new restriction that needs an exception. */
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
                if (!root)
                        pin_capabilities(m, d);
                break;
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
                        pin_devices(m, d);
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
                        pin_flags(m, d);
                break;
        default:
                break;
        }
}

/* Not so for a value that the service would be as tight without, or tighter. */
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
            !strchr(unit_text_value(m->text, "User"), '%'))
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

        FOREACH_DIRECTIVE(d)
                FOREACH_ARRAY(source, sandbox_get(&m.sandbox, d)->sources,
                              restricts(&m, d) ? sandbox_get(&m.sandbox, d)->n_sources : 0)
                        strv_add_unique(&ret->files, source->file);
        return 0;
}

void pin_done(Pin *pin) {
        strv_done(&pin->values);
        strv_done(&pin->left_out);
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
