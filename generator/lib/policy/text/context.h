/* SPDX-License-Identifier: MIT */

/* What all rules for a unit's text share. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/declaration.h"

/* What the text rules look at, and where their findings go. */
typedef struct Lint {
        const UnitText *text;
        UnitContext unit;
        bool is_partial;          /* The text is a drop-in without its unit, which may hold anything. */
        bool version_is_assumed;  /* Nobody said which systemd will read it. */
        const Sandbox *written;   /* With a manager, what the text alone comes to. */
        bool commands_are_loaded; /* ExecStart= and the *StartOnly= settings in the properties are the unit's
                                     own */
        bool is_outdated;         /* The manager has loaded another text, which is lost. */
        bool has_template_beside; /* a@.service lies beside a.service */
        Report *report;
} Lint;

/* Adds a finding about a line. Takes the fix over, which may be NULL. */
void lint_add(const Lint *lint, Status status, Code code, const Directive *d, const Line *line, char *fix,
              const char *format, ...) _printf_(7, 8);

/* Whether the manager's value shows what it made of the directive's lines. */
bool lint_may_compare(const Lint *lint, const Directive *d);
