/* SPDX-License-Identifier: MIT */

/* Adds up a directive's lines as systemd does, which differs from one syntax to the next. */

#include <linux/sched.h>

#include "generator/lib/basic/map.h"
#include "generator/lib/unit/groups.h"
#include "generator/lib/unit/numbers.h"
#include "merge.h"
#include "setting.h"

/* A plan holds each source on one line, escaped. */
#define SOURCE_VALUE_MAX (1U << 16)

#define FOREACH_ITEM(item, a) FOREACH_ARRAY(item, (a)->value.items, (a)->value.n_items)

static void merge_scalar(Sandbox *s, const Declaration *declaration, Setting *setting) {
        const Directive *d = declaration->directive;
        const Value *value = &declaration->last->value;

        if (value->n_items == 0)
                return;

        const Item *item = value->items;
        uint64_t share;

        if (d->syntax != SYNTAX_CHOICE && d->syntax != SYNTAX_QUOTA &&
            (if_specifier(item->written) || parse_share(item->written, &share)))
                strv_add(&setting->written, item->written);

        switch (d->syntax) {
        case SYNTAX_BOOLEAN:
        case SYNTAX_CHOICE:
        case SYNTAX_TEXT:
        case SYNTAX_PATH:
                setting->word = sandbox_keep(s, item->word);
                setting->optional = item->number;
                break;
        default:
                setting->number = item->number;
                setting->soft = item->soft;
        }
}

static void merge_delegate(const Declaration *declaration, Setting *setting) {
        const Value *value = &declaration->last->value;

        setting->word = value->is_keyword ? value->items->word : "yes";
}

/* A line replaces the initial mask, and is merged with any other. */
static uint64_t merge_mask(const Declaration *declaration, uint64_t initial, uint64_t all) {
        bool restricts = streq(declaration->directive->key, "RestrictNamespaces");
        uint64_t mask = initial;

        FOREACH_IN_FORCE(a, declaration) {
                uint64_t bits = 0;

                FOREACH_ITEM(item, a)
                        bits |= item->number;

                if (a->value.is_keyword)
                        mask = streq(a->value.items->word, "yes") == restricts ? 0 : all;
                else if (mask == initial)
                        mask = a->value.inverted ? all & ~bits : bits;
                else
                        mask = a->value.inverted ? mask & ~bits : mask | bits;
        }
        return mask;
}

static void merge_flags(const Sandbox *s, const Declaration *declaration, Setting *setting) {
        const Directive *d = declaration->directive;
        uint64_t initial = d->zero_is_off ? 0 : UINT64_MAX, all = UINT64_MAX;

        if (d->syntax == SYNTAX_NAMESPACES)
                all = namespace_flags_all(s->version);
        else if (d->syntax == SYNTAX_CAPABILITIES && s->version >= 262)
                all = INT64_MAX; /* So "~" alone no longer restores the initial mask. */
        if (streq(d->key, "DelegateNamespaces"))
                all &= ~(uint64_t) CLONE_NEWUSER;

        setting->number = merge_mask(declaration, initial, all);
}

static void merge_cpus(Sandbox *s, const Declaration *declaration, Setting *setting) {
        _cleanup_free_ bool *listed = xcalloc(CPUS_MAX + 1, sizeof(bool));
        _cleanup_(buffer_done) Buffer ranges = { 0 };

        FOREACH_IN_FORCE(a, declaration) {
                FOREACH_ITEM(item, a)
                        if (item->soft <= item->number)
                                memset(listed + item->soft, true, item->number - item->soft + 1);
        }

        for (unsigned cpu = 0; cpu < CPUS_MAX; cpu++)
                if (listed[cpu] && (cpu == 0 || !listed[cpu - 1]))
                        buffer_addf(&ranges, "%s%u", ranges.text ? "," : "", cpu);
                else if (listed[cpu] && !listed[cpu + 1])
                        buffer_addf(&ranges, "-%u", cpu);

        setting->word = sandbox_keep(s, ranges.text);
}

/* A device has one limit of each kind, the last. */
static void merge_io_limits(Sandbox *s, const Declaration *declaration, Setting *setting) {
        _cleanup_(map_done) Map last = { 0 };

        FOREACH_IN_FORCE(a, declaration) {
                FOREACH_ITEM(item, a)
                        *map_ensure(&last, item->entry.path) = item;
        }
        FOREACH_IN_FORCE(a, declaration) {
                FOREACH_ITEM(item, a)
                        if (map_get(&last, item->entry.path) == item && item->entry.limit != UINT64_MAX)
                                sandbox_add_entry(s, setting, item->entry);
        }
}

static void append_item(Sandbox *s, Syntax syntax, const Item *item, Setting *setting) {
        if (syntax == SYNTAX_SOCKET_BIND)
                ARRAY_APPEND(setting->ports, setting->n_ports, item->port);
        else if (syntax == SYNTAX_WORDS || syntax == SYNTAX_PROGRAM)
                strv_add(&setting->words, item->word);
        else if (syntax != SYNTAX_ADDRESSES)
                sandbox_add_entry(s, setting, item->entry);
        else
                FOREACH_ELEMENT(prefix, item->prefixes)
                        if (prefix->family != 0)
                                ARRAY_APPEND(setting->prefixes, setting->n_prefixes, *prefix);
}

/* A list of names, to which lines of its own kind add, and from which the others take away. Each name has
 * "" or ":ERRNO" while it is listed, and otherwise NULL. */
typedef struct NameList {
        const NameTable *table; /* or NULL */
        const char **of_members;
        Map of_others;
        size_t n;
        bool has_kind;
        bool allows;
} NameList;

static void name_list_set(NameList *list, const char **slot, const char *answer) {
        list->n = list->n + !!answer - !!*slot;
        *slot = answer;
}

static void name_list_apply(NameList *list, const char *word, bool inverted, unsigned version) {
        const NameTable *table = list->table;
        const char *suffix = strchrnul(word, ':'),
                   *answer = inverted != list->allows || !isempty(suffix) ? suffix : NULL;
        _cleanup_free_ char *name = xstrndup(word, (size_t) (suffix - word));
        const Group *group = table && name[0] == '@' ? group_find(table, name) : NULL;
        const Member *member = table && !group ? member_find(table, name) : NULL;

        if (group) {
                for (size_t i = 0; i < table->n_members; i++)
                        if (group_has(group, table->members + i, version))
                                name_list_set(list, list->of_members + i, answer);
        } else
                name_list_set(list,
                              member ? list->of_members + (member - table->members) :
                                       (const char **) map_ensure(&list->of_others, name),
                              answer);
}

static void name_list_add_line(NameList *list, Syntax syntax, const Value *value, unsigned version) {
        if (!list->has_kind) {
                list->allows = !value->inverted;
                if (list->allows && syntax == SYNTAX_SYSCALLS)
                        name_list_apply(list, "@default", /* inverted= */ false, version);
        }
        if (value->is_keyword)
                return;

        FOREACH_ARRAY(item, value->items, value->n_items)
                name_list_apply(list, item->word, value->inverted, version);

        /* For calls and families, even a line without a valid name decides the kind. */
        list->has_kind = syntax == SYNTAX_INTERFACES ?
                list->n > 0 :
                syntax != SYNTAX_FILE_SYSTEMS || list->has_kind || list->n > 0;
}

/* The name must last as long as the sandbox. */
static void add_name(Sandbox *s, Setting *setting, const char *name, const char *answer) {
        if (!answer)
                return;

        if (isempty(answer)) {
                strv_borrow(&setting->words, name);
                return;
        }

        strv_borrow(setting->allow_list ? &setting->answered : &setting->words,
                    strv_keep(&s->strings, xformat("%s%s", name, answer)));
        if (setting->allow_list)
                strv_add_unique(&s->call_answers,
                                STR_IN_SET(answer, ":kill", ":ENOSYS") ? answer + 1 : "errno");
}

static void merge_names(Sandbox *s, const Declaration *declaration, Setting *setting) {
        Syntax syntax = declaration->directive->syntax;
        const NameTable *table = syntax_name_table(syntax);
        size_t n_members = table ? table->n_members : 0;
        _cleanup_free_ const char **of_members = xcalloc(n_members + 1, sizeof(char *));
        NameList list = { .table = table, .of_members = of_members };

        for (size_t i = declaration->start; i < declaration->n_assignments; i++)
                if (!isempty(declaration->assignments[i].line->value))
                        name_list_add_line(&list, syntax, &declaration->assignments[i].value, s->version);

        FOREACH_IN_FORCE(a, declaration)
                FOREACH_ARRAY(item, a->value.items, table ? a->value.n_items : 0)
                        strv_consume(&setting->terms,
                                     xformat("%s%.*s", a->value.inverted ? "~" : "",
                                             (int) strcspn(item->written, ":"), item->written));

        setting->allow_list = list.allows && syntax != SYNTAX_ARCHITECTURES;
        for (size_t i = 0; i < n_members; i++)
                add_name(s, setting, table->members[i].name, of_members[i]);
        MAP_FOREACH(slot, &list.of_others)
                add_name(s, setting, sandbox_keep(s, slot->key), slot->value);

        if (list.of_others.n > 0)
                strv_sort(&setting->words);
        map_done(&list.of_others);
}

static void merge_values(Sandbox *s, const Declaration *declaration, Setting *setting) {
        Syntax syntax = declaration->directive->syntax;

        if (syntax_is_filter(syntax) || syntax == SYNTAX_ARCHITECTURES)
                merge_names(s, declaration, setting);
        else if (!declaration->last)
                return;
        else if (syntax < SYNTAX_DELEGATE)
                merge_scalar(s, declaration, setting);
        else if (syntax == SYNTAX_DELEGATE)
                merge_delegate(declaration, setting);
        else if (syntax_is_mask(syntax))
                merge_flags(s, declaration, setting);
        else if (syntax == SYNTAX_CPUS)
                merge_cpus(s, declaration, setting);
        else if (syntax == SYNTAX_IO_LIMIT)
                merge_io_limits(s, declaration, setting);
        else
                FOREACH_IN_FORCE(a, declaration) {
                        FOREACH_ITEM(item, a)
                                append_item(s, syntax, item, setting);
                }
}

/* For a list of words. Scalars and entries keep their own. */
static void keep_specifiers(const Declaration *declaration, Setting *setting) {
        bool any = false;

        FOREACH_IN_FORCE(a, declaration)
                FOREACH_ITEM(item, a) {
                        any = any || if_specifier(item->written);
                        if (declaration->directive->syntax != SYNTAX_CPUS || item->soft <= item->number)
                                strv_add(&setting->written, item->written);
                }
        if (!any)
                strv_done(&setting->written);
}

void setting_merge(Sandbox *s, const Declaration *declaration, Setting *setting) {
        Syntax syntax = declaration->directive->syntax;

        if (declaration->n_assignments == 0)
                return;

        merge_values(s, declaration, setting);
        if (syntax == SYNTAX_WORDS || syntax == SYNTAX_PROGRAM || syntax == SYNTAX_CPUS)
                keep_specifiers(declaration, setting);

        setting->has_lines = !isempty(declaration->assignments[declaration->n_assignments - 1].line->value);
        if (setting->allow_list ||
            (declaration->last && assignment_is_in_force(declaration, declaration->last)))
                setting->on = setting_asks_for_something(declaration->directive, setting, s->version);

        FOREACH_IN_FORCE(a, declaration) {
                _cleanup_free_ char *value =
                        xstrndup(a->line->value, MIN(a->line->own_length, SOURCE_VALUE_MAX));

                sandbox_add_source(
                        s, setting,
                        (Source){ .file = a->line->path, .line = a->line->number, .value = value });
                if (a->value.has_placeholder)
                        setting->on = setting->unknown = true;
        }
}

bool value_is_off(const Directive *d, const char *text) {
        const Line line = { .path = "", .value = (char *) text };
        const UnitContext unit = { .version = MAX(d->since, KNOWN_SYSTEMD_VERSION) };
        _cleanup_(declaration_done) Declaration declaration = { 0 };
        _cleanup_(sandbox_done) Sandbox s;

        sandbox_init(&s, unit.scope, unit.version);
        declaration_parse_line(&line, &unit, d, &declaration);
        setting_merge(&s, &declaration, s.settings);
        return declaration.last && !s.settings->on;
}
