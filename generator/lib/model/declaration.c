/* SPDX-License-Identifier: MIT */

/* Picks a directive's lines out of a unit, and finds the last reset among them. */

#include "declaration.h"

bool unit_knows_directive(const UnitContext *unit, const Directive *d) {
        return (unit->version >= d->since && (d->until == 0 || unit->version < d->until)) ||
                (d->until == 0 && unit->loaded &&
                 map_contains(&unit->loaded->property_names, directive_property(d)));
}

/* An empty BindPaths= or BindReadOnlyPaths= resets both. */
static bool line_resets_binds(const Line *line, const Directive *d) {
        return d->syntax == SYNTAX_BINDS && isempty(line->value) &&
                STR_IN_SET(line->key, "BindPaths", "BindReadOnlyPaths");
}

static void add_assignment(Declaration *declaration, const Line *line, const UnitContext *unit) {
        const Assignment *last = declaration->last;
        size_t last_index = last ? (size_t) (last - declaration->assignments) : 0;
        Assignment a = { .line = line };

        value_parse(declaration->directive, line->value, unit, &a.value);
        if (a.value.replaces)
                declaration->start = declaration->n_assignments;
        if (a.value.taken)
                last_index = declaration->n_assignments;

        ARRAY_APPEND(declaration->assignments, declaration->n_assignments, a);
        if (last || a.value.taken)
                declaration->last = declaration->assignments + last_index;
}

void declaration_parse(const UnitText *text, const UnitContext *unit, const Directive *d, Declaration *ret) {
        *ret = (Declaration){ .directive = d };
        if (!unit_knows_directive(unit, d))
                return;

        FOREACH_LINE(line, text)
                if ((directive_has_key(d, line->key) ||
                     (ret->n_assignments > 0 && line_resets_binds(line, d))) &&
                    line_is_in(line, unit_text_section(text)))
                        add_assignment(ret, line, unit);
}

void declaration_parse_line(const Line *line, const UnitContext *unit, const Directive *d,
                            Declaration *ret) {
        *ret = (Declaration){ .directive = d };
        add_assignment(ret, line, unit);
}

void declaration_done(Declaration *declaration) {
        FOREACH_ASSIGNMENT(a, declaration)
                value_done(&a->value);
        free(declaration->assignments);
}

bool assignment_is_in_force(const Declaration *declaration, const Assignment *a) {
        Syntax syntax = declaration->directive->syntax;

        return a >= declaration->assignments + declaration->start && a->value.taken &&
                (!isempty(a->line->value) || syntax == SYNTAX_CAPABILITIES || syntax == SYNTAX_DELEGATE);
}
