/* SPDX-License-Identifier: MIT */

/* All the lines of one directive, each parsed, and which of them are in force. */

#pragma once

#include "generator/lib/unit/unit-file.h"
#include "values.h"

typedef struct Assignment {
        const Line *line;
        Value value;
} Assignment;

/* The lines that systemd hands to one directive's parser. */
typedef struct Declaration {
        const Directive *directive;
        Assignment *assignments;
        size_t n_assignments;
        size_t start;           /* The last that replaces those before it, or 0. */
        const Assignment *last; /* The last that systemd takes, even if it is a reset, or NULL. */
} Declaration;

#define FOREACH_ASSIGNMENT(a, declaration) \
        FOREACH_ARRAY(a, (declaration)->assignments, (declaration)->n_assignments)

/* Those that make up the effective value. */
#define FOREACH_IN_FORCE(a, declaration)   \
        FOREACH_ASSIGNMENT(a, declaration) \
                if (assignment_is_in_force(declaration, a))

/* Whether the manager, or for want of one the version, knows the key. */
bool unit_knows_directive(const UnitContext *unit, const Directive *d);

/* The lines must outlast the result. The second looks only at the value. */
void declaration_parse(const UnitText *text, const UnitContext *unit, const Directive *d, Declaration *ret);
void declaration_parse_line(const Line *line, const UnitContext *unit, const Directive *d, Declaration *ret);
void declaration_done(Declaration *declaration);

bool assignment_is_in_force(const Declaration *declaration, const Assignment *a);
