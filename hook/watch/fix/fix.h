/* SPDX-License-Identifier: MIT */

/* The drop-in that allows what was denied, and what it costs. */

#pragma once

#include "generator/lib/finding/report.h"
#include "hook/manager/loaded-unit.h"
#include "hook/watch/blame/denial.h"

/* One sentence for a finding: "Add ReadWritePaths=/var/lib/x.", or the advice. NULL if it has neither. */
char *denial_describe_fix(const Denial *denial);

/* A whole drop-in that makes these changes to the unit's text and no other, if it sorts last. NULL if there
 * is nothing to change. Given a report, this adds what the drop-in gives up, a WARN for each way out that it
 * opens and each requirement that it breaks, and one for a change that cannot be written. */
char *fix_write(const LoadedUnit *unit, const Denial *const *denials, size_t n, Report *report);
