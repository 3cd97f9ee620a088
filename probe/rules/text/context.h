/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/model/declaration.h"
#include "probe/finding/report.h"

/* What the text rules look at, and where their findings go. */
typedef struct Lint {
        const UnitText *text;
        UnitContext unit;
        bool is_partial;          /* The text is a drop-in without its unit, which may hold anything. */
        const Table *loaded;      /* NULL without a manager */
        bool commands_are_loaded; /* ExecStart= and the *StartOnly= settings in it are the unit's own */
        Strv edited;              /* files that say something else than the manager loaded */
        Report *report;
        Table *promises; /* Gets the directives that are on, and that the probe can speak for. */
} Lint;

/* Adds a finding about a line. In an edited file a FAIL is only a WARN, because the manager has not loaded
 * that line. Takes the fix over, which may be NULL. */
void lint_add(const Lint *lint, Status status, Code code, const Directive *d, const Line *line, char *fix,
              const char *format, ...) _printf_(7, 8);

/* Whether the manager, or for want of one the version, knows the key. */
bool lint_knows_key(const Lint *lint, const Directive *d);
