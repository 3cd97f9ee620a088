/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/gate/no-probe.h"
#include "generator/lib/unit/unread-files.h"
#include "hook/manager/loaded-unit.h"
#include "probe/plan/plan.h"

typedef enum PlanFor {
        PLAN_FOR_UNIT,
        PLAN_FOR_COPY, /* The loaded commands are stand-ins, so the unit's text speaks for the real ones. */
        PLAN_FOR_PROCESS, /* No probe will run. */
} PlanFor;

/* One index serves all the plans that are made in a row. */
void dir_index_scan_scope(DirIndex *index, Scope scope);

/* Compares what was written with what was loaded, and lists what the probe has to test. Takes the binds that
 * bring in the probe and the plan out of the unit's properties, because they are no promise of the unit's.
 */
void plan_build(LoadedUnit *unit, PlanFor purpose, const DirIndex *index, Plan *ret);

/* For many running services in a row, which share a view of the host. */
void plan_build_for_process(LoadedUnit *unit, Evidence *outside, const DirIndex *index, Plan *ret);

/* What the probe would do to a unit with this obstacle, the unit's own earlier command may do. */
void fail_if_namespace_is_spent(const UnitText *text, const NoProbe *no_probe, Report *report);
