/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/unit/scope.h"
#include "generator/unit/unit-file.h"

/* When a plan is made. The manager forgets a unit that nothing refers to, and reads its files anew at the
 * next start, with no reload. So a plan lasts only if the watcher's unit keeps its service loaded. Each
 * start of any other service pulls in the planner, which serves all that start at once. A socket starts too
 * rarely for either. */
bool schedule_keeps_loaded(const char *id, const UnitText *text);
bool schedule_wants_planner(const char *id, const UnitText *text);

/* The drop-ins for the watcher, and for the hook's template. */
char *schedule_format_kept(const Strv *ids);
char *schedule_format_conditions(Scope scope);

/* The gate's own units, which get no gate. */
bool unit_is_ours(const char *id);
