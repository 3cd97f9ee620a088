/* SPDX-License-Identifier: MIT */

/* Discards the plans that have served their start. */

#pragma once

#include "hook/manager/manager.h"

typedef enum PlanUse {
        PLAN_IS_SPENT,
        PLAN_IS_NEEDED,
        PLAN_IS_OUTDATED, /* Its unit has a newer start under way, which may get no other plan. */
} PlanUse;

/* A plan serves one start. This empties those whose start is over, and removes those of units that have
 * stopped, so that a start which skips its hook finds none. Returns the highest PlanUse, or an error. */
int sweep_plans(Scope scope);

/* Whether a file in the directory of the plans is one. */
bool name_is_of_plan(const char *name);

/* Adds the units that have a plan which is not empty. */
void list_planned_units(Scope scope, Strv *ret);
