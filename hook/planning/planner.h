/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/manager/loaded-unit.h"
#include "probe/plan/plan.h"

typedef enum PlanFor {
        PLAN_FOR_UNIT,
        PLAN_FOR_COPY, /* The loaded commands are stand-ins, so the unit's text speaks for the real ones. */
} PlanFor;

/* Compares what was written with what was loaded, and lists what the probe has to test. Takes the binds that
 * bring in the probe and the plan out of the unit's properties, because they are no promise of the unit's.
 */
void plan_build(LoadedUnit *unit, PlanFor purpose, Plan *ret);
