/* SPDX-License-Identifier: MIT */

#include <linux/sched.h>

#include "generator/basic/map.h"
#include "generator/unit/groups.h"
#include "merge.h"

#define NAMESPACES_ALL                                                                                \
        (CLONE_NEWCGROUP | CLONE_NEWIPC | CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWUSER | \
         CLONE_NEWUTS)

/* A plan holds each source on one line, escaped. */
#define SOURCE_VALUE_MAX (1U << 16)

#define FOREACH_ITEM(item, a) FOREACH_ARRAY(item, (a)->value.items, (a)->value.n_items)

static void merge_scalar(Sandbox *s, const Declaration *declaration, Setting *setting) {
        const Directive *d = declaration->directive;
        const Value *value = &declaration->last->value;

        if (value->n_items == 0)
                return;

        const Item *item = value->items;
        switch (d->syntax) {
        case SYNTAX_BOOLEAN:
        case SYNTAX_CHOICE:
        case SYNTAX_TEXT:
        case SYNTAX_PATH:
                setting->word = sandbox_keep(s, item->word);
                setting->optional = item->number;
                setting->on = !directive_word_is_off(d, item->word);
                break;
        default:
                setting->number = item->number;
                setting->soft = item->soft;
                setting->on = d->syntax == SYNTAX_MEMORY || d->syntax == SYNTAX_TASKS ?
                        item->number != (d->zero_is_off ? 0 : UINT64_MAX) :
                        true;
        }
}

static void merge_delegate(const Declaration *declaration, Setting *setting) {
        const Value *value = &declaration->last->value;

        setting->on = !value->is_keyword || streq(value->items->word, "yes");
        setting->word = yes_no(setting->on);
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
                all = NAMESPACES_ALL | (s->version >= 258 ? CLONE_NEWTIME : 0);

        setting->number = merge_mask(declaration, initial, all);
        setting->on = setting->number != initial &&
                (d->zero_is_off ||
                 (setting->number & all) != (streq(d->key, "DelegateNamespaces") ? 0 : all));
}

static void merge_cpus(Sandbox *s, const Declaration *declaration, Setting *setting) {
        _cleanup_free_ bool *listed = xcalloc(CPUS_MAX + 1, sizeof(bool));
        _cleanup_(buffer_done) Buffer ranges = { 0 };

        FOREACH_IN_FORCE(a, declaration) {
                FOREACH_ITEM(item, a)
                memset(listed + item->soft, true, item->number - item->soft + 1);
        }

        for (unsigned cpu = 0; cpu < CPUS_MAX; cpu++)
                if (listed[cpu] && (cpu == 0 || !listed[cpu - 1]))
                        buffer_addf(&ranges, "%s%u", ranges.text ? "," : "", cpu);
                else if (listed[cpu] && !listed[cpu + 1])
                        buffer_addf(&ranges, "-%u", cpu);

        setting->word = sandbox_keep(s, ranges.text);
        setting->on = ranges.text;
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
        setting->on = setting->n_entries > 0;
}

static void append_item(Sandbox *s, Syntax syntax, const Item *item, Setting *setting) {
        setting->on = true;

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

/* A list of names, to which lines of its own kind add, and from which the others take away. */
typedef struct NameList {
        Map answers; /* name → "" or ":ERRNO", or NULL once it is taken away */
        size_t n;
        bool has_kind;
        bool allows;
} NameList;

static void name_list_apply(NameList *list, const Group *groups, const char *word, bool inverted,
                            unsigned version) {
        _cleanup_(strv_done) Strv names = { 0 };
        const char *answer = groups == system_call_groups ? strchrnul(word, ':') : strchr(word, '\0');
        _cleanup_free_ char *name = xstrndup(word, (size_t) (answer - word));
        bool add = inverted != list->allows || !isempty(answer);

        if (groups)
                group_expand(groups, name, version, &names);
        else
                strv_add(&names, name);

        STRV_FOREACH(each, &names) {
                void **slot = map_ensure(&list->answers, *each);

                list->n = list->n + add - !!*slot;
                *slot = add ? (void *) answer : NULL;
        }
}

static void name_list_add_line(NameList *list, Syntax syntax, const Assignment *a, unsigned version) {
        const Group *groups = syntax == SYNTAX_SYSCALLS ? system_call_groups :
                syntax == SYNTAX_FILE_SYSTEMS           ? file_system_groups :
                                                          NULL;

        if (!list->has_kind) {
                list->allows = !a->value.inverted;
                if (list->allows && syntax == SYNTAX_SYSCALLS)
                        name_list_apply(list, groups, "@default", /* inverted= */ false, version);
        }
        if (a->value.is_keyword)
                return;

        FOREACH_ITEM(item, a)
        name_list_apply(list, groups, item->word, a->value.inverted, version);

        /* For calls and families, even a line without a valid name decides the kind. */
        list->has_kind = syntax == SYNTAX_INTERFACES ? list->n > 0 :
                syntax == SYNTAX_FILE_SYSTEMS        ? list->answers.n > 0 :
                                                       true;
}

static void merge_names(Sandbox *s, const Declaration *declaration, Setting *setting) {
        Syntax syntax = declaration->directive->syntax;
        NameList list = { 0 };

        for (size_t i = declaration->start; i < declaration->n_assignments; i++)
                if (!isempty(declaration->assignments[i].line->value))
                        name_list_add_line(&list, syntax, declaration->assignments + i, s->version);

        MAP_FOREACH(slot, &list.answers) {
                const char *answer = slot->value;

                if (answer && list.allows && !isempty(answer))
                        strv_add_unique(&s->call_answers,
                                        STR_IN_SET(answer, ":kill", ":ENOSYS") ? answer + 1 : "errno");
                else if (answer)
                        strv_consume(&setting->words, xformat("%s%s", slot->key, answer));
        }
        strv_sort(&setting->words);
        map_done(&list.answers);

        setting->allow_list = list.allows && syntax != SYNTAX_ARCHITECTURES;
        setting->on = list.n > 0 || (setting->allow_list && syntax != SYNTAX_INTERFACES);
}

static void merge_values(Sandbox *s, const Declaration *declaration, Setting *setting) {
        Syntax syntax = declaration->directive->syntax;

        if (syntax >= SYNTAX_FAMILIES || syntax == SYNTAX_ARCHITECTURES)
                merge_names(s, declaration, setting);
        else if (!declaration->last)
                return;
        else if (syntax < SYNTAX_DELEGATE)
                merge_scalar(s, declaration, setting);
        else if (syntax == SYNTAX_DELEGATE)
                merge_delegate(declaration, setting);
        else if (syntax >= SYNTAX_SECURE_BITS)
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

void setting_merge(Sandbox *s, const Declaration *declaration, Setting *setting) {
        merge_values(s, declaration, setting);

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

bool declaration_is_on(const Declaration *declaration, const UnitContext *unit) {
        _cleanup_(sandbox_done) Sandbox s;

        sandbox_init(&s, unit->scope, unit->version);
        setting_merge(&s, declaration, s.settings);
        return s.settings->on;
}

bool value_is_off(const Directive *d, const char *text) {
        const Line line = { .path = "", .value = (char *) text };
        const UnitContext unit = { .version = MAX(d->since, KNOWN_SYSTEMD_VERSION) };
        _cleanup_(declaration_done) Declaration declaration = { 0 };

        declaration_parse_line(&line, &unit, d, &declaration);
        return declaration.last && !declaration_is_on(&declaration, &unit);
}
