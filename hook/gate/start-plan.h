/* SPDX-License-Identifier: MIT */

/* The plan for one start of a gated unit. */

#pragma once

#include "hook/manager/unit-list.h"
#include "hook/planning/planner.h"
#include "probe/evidence/self/self.h"

/* The plan for the start that a unit has under way. */
typedef struct StartPlan {
        LoadedUnit unit;
        Plan plan;
        char *instance; /* its name in the store */
} StartPlan;

/* For starts that are under way together. The caller sets the bus and the scope, and the first plan the
 * rest. */
typedef struct StartPlanner {
        sd_bus *bus;
        Scope scope;
        DirIndex index;
        Self self;
} StartPlanner;

void start_planner_done(StartPlanner *planner);

int start_plan_make(StartPlanner *planner, const char *id, StartPlan *ret);
void start_plan_done(StartPlan *start);

/* Stores the plan, and says why it cannot. For a unit that can have no probe, this gives the verdict, and
 * only a start that may go on gets its plan. */
ExitStatus start_plan_deliver(StartPlan *start);

/* Whether a list from unit_list_fetch_starts() has a job for this unit's hook. */
bool hook_is_pending(const UnitList *starts, const char *id);
