/* SPDX-License-Identifier: MIT */

/* Findings about one directive, which point to the line that set it. */

#pragma once

#include "generator/lib/model/sandbox.h"
#include "report.h"

/* What a finding is about. */
typedef struct Citation {
        const Sandbox *sandbox;
        const Directive *directive;
        const char *item; /* of its list, if any. It picks the line. */
        const char *path;
} Citation;

/* Adds a finding. A WARN or a FAIL gets the line that caused it. */
void report_cite(Report *report, const Citation *c, const Finding *f, const char *format, ...)
        _printf_(4, 5);
