/* SPDX-License-Identifier: MIT */

/* Finds an allow list after a deny list, and a service.d/ file that overrides the unit's own value. */

#include "order.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/merge.h"
#include "generator/lib/model/setting.h"

static bool is_named_earlier(const Map *earlier, const NameTable *table, const char *name,
                             unsigned version) {
        const Member *member = table ? member_find(table, name) : NULL;

        FOREACH_ARRAY(group, member ? table->groups : NULL, table->n_groups)
                if (map_contains(earlier, group->name) && group_has(group, member, version))
                        return true;
        return map_contains(earlier, name);
}

/* Such a line after a deny list is an exception from it, and cannot be meant as an allow list. */
static bool names_nothing_new(const Lint *lint, const Directive *d, const Map *earlier,
                              const Assignment *a) {
        FOREACH_ARRAY(item, a->value.items, a->value.n_items)
                if (!is_named_earlier(earlier, syntax_name_table(d->syntax), item->written,
                                      lint->unit.version))
                        return false;
        return true;
}

/* Lists that take "~" merge in ways that surprise. */
static void lint_merges(const Lint *lint, const Declaration *declaration) {
        const Directive *d = declaration->directive;
        const Assignment *first = NULL, *previous = NULL;
        _cleanup_(map_done) Map earlier = { 0 };
        bool any_deny_list = false;

        /* The unit may have begun the list. */
        if (!syntax_takes_tilde(d->syntax) ||
            (lint->is_partial && !declaration->assignments[declaration->start].value.replaces))
                return;

        FOREACH_IN_FORCE(a, declaration) {
                size_t n_earlier = earlier.n;
                bool is_exception = names_nothing_new(lint, d, &earlier, a);

                FOREACH_ARRAY(item, a->value.items, a->value.n_items) {
                        _cleanup_free_ char *name = xstrndup(item->written, strcspn(item->written, ":"));

                        (void) map_add_key(&earlier, name);
                }
                size_t n_new = earlier.n - n_earlier;

                if (!first)
                        first = a;
                else if (a->value.inverted || a->value.has_placeholder ||
                         (first->value.inverted && is_exception))
                        ;
                else if (first->value.inverted &&
                         (d->syntax != SYNTAX_CAPABILITIES || n_new == a->value.n_items))
                        lint_add(lint, STATUS_WARN, CODE_ALLOW_AFTER_DENY, d, a->line,
                                 xstrdup("Put the allow list first."),
                                 "after a deny list, this line is no allow list: it only allows again what "
                                 "was denied");
                else if (a->line->path != previous->line->path && !any_deny_list && n_new == 0 &&
                         a->value.n_items < n_earlier)
                        lint_add(lint, STATUS_WARN, CODE_LIST_NOT_REPLACED, d, a->line,
                                 xformat("To narrow it, put an empty %s= line first.", d->key),
                                 "this line is added to the earlier list, and does not replace it");

                any_deny_list = any_deny_list || a->value.inverted;
                previous = a;
        }
}

static uint64_t bits_of(const Assignment *a) {
        uint64_t bits = 0;

        FOREACH_ARRAY(item, a->value.items, a->value.n_items)
                bits |= item->number;
        return bits;
}

static void lint_lost_secure_bits(const Lint *lint, const Declaration *declaration) {
        const Assignment *last = declaration->last;

        if (declaration->directive->syntax == SYNTAX_SECURE_BITS &&
            lint->unit.version <= KNOWN_SYSTEMD_VERSION && last > declaration->assignments &&
            last->value.n_items > 0 && (bits_of(last - 1) & ~bits_of(last)))
                lint_add(lint, STATUS_WARN, CODE_NOT_LOADED, declaration->directive, last[-1].line,
                         xstrdup("Write all the bits on one line."),
                         "systemd keeps only the last SecureBits= line, although its manual says that they "
                         "add up");
}

static bool is_type_wide(const Line *line) {
        return strstr(line->path, "/service.d/") || strstr(line->path, "/socket.d/");
}

static void lint_type_wide_override(const Lint *lint, const Declaration *declaration, bool on) {
        const Directive *d = declaration->directive;
        const Assignment *own = NULL;
        const Line *last = declaration->last->line;

        FOREACH_ASSIGNMENT(a, declaration)
                if (a->value.taken && !is_type_wide(a->line))
                        own = a;

        if (!own || own >= declaration->assignments + declaration->start ||
            value_is_off(d, own->line->value) || (on && streq(own->line->value, last->value)))
                return;

        _cleanup_free_ char *origin = line_origin(own->line);
        lint_add(lint, on ? STATUS_WARN : STATUS_FAIL, CODE_TYPE_WIDE_OVERRIDE, d, last,
                 xformat("Give this unit an empty drop-in named %s.", path_basename(last->path)),
                 "the unit asks for it in %s, but a drop-in for all services %s", origin,
                 on ? "replaces the value" : "switches it off");
}

/* In a drop-in, an empty line is a reset. In the main file it reads like an allow list of nothing. */
static void lint_empty_allow_list(const Lint *lint, const Declaration *declaration) {
        const Directive *d = declaration->directive;
        const Line *line = declaration->last->line;

        if (declaration->n_assignments == 1 && isempty(line->value) && d->syntax >= SYNTAX_FAMILIES &&
            !lint->is_partial && !endswith(line->path, ".conf"))
                lint_add(lint, STATUS_WARN, CODE_EMPTY_VALUE, d, line,
                         xstrdup(d->syntax == SYNTAX_FAMILIES ?
                                         "Write \"none\" to deny every family." :
                                         "List what the service needs, or remove the line."),
                         "an empty value means no restriction here");
}

void lint_order(const Lint *lint, const Declaration *declaration, bool on) {
        if (!declaration->last)
                return;

        lint_merges(lint, declaration);
        lint_lost_secure_bits(lint, declaration);
        lint_type_wide_override(lint, declaration, on);
        lint_empty_allow_list(lint, declaration);
}
