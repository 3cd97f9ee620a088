/* SPDX-License-Identifier: MIT */

/* The text output of "status". */

#pragma once

#include "generator/lib/unit/scope.h"
#include "hook/cli/output/result.h"

/* A row for each unit, and below the table its notes and the waivers. */
void status_print_overview(Scope scope, const Results *results);

/* One unit in full, with those of the waivers that apply to it. */
void status_print_unit(const Result *result, const WaiverList *waivers);
