/* SPDX-License-Identifier: MIT */

/* Writes the plans of pending starts anew, and restarts a unit whose probe would be skipped. */

#include "replan.h"
#include "children.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/gate/plan-store.h"
#include "hook/gate/start-plan.h"
#include "late-check.h"
#include "sweep.h"

typedef struct Replanner {
        StartPlanner planner;
        UnitList starts;
        Strv *changed;
} Replanner;

static void replanner_done(Replanner *p) {
        unit_list_done(&p->starts);
        start_planner_done(&p->planner);
}

/* Where the command that is running is no longer in the list, the manager skips the rest. The probe comes
 * last, and changes with every edit, so it counts only where nothing else can be running. */
static bool lost_a_command(const Plan *before, const Plan *now) {
        FOREACH_ARRAY(command, before->commands.items, before->commands.n - (before->commands.n > 1))
                if (!strv_contains(&now->commands, *command))
                        return true;
        return false;
}

/* It needs no hook, and what it requires has been started. */
static int restart(const Replanner *p, const char *id) {
        return manager_restart_unit_alone(p->planner.bus, id);
}

static int replan_unit(Replanner *p, const char *id) {
        _cleanup_free_ char *instance = gate_hook_instance(id),
                            *path = plan_store_path(p->planner.scope, instance);
        _cleanup_(start_plan_done) StartPlan start = { 0 };
        _cleanup_(plan_done) Plan before = { 0 };
        uint32_t job = unit_list_get(&p->starts, id).job;

        if (plan_read_head(path, &before) >= 0 && before.load == plan_store_load(p->planner.scope) &&
            (job == 0 || before.job == job))
                return 0;

        int r = start_plan_make(&p->planner, id, &start);
        if (r < 0)
                return r;

        SubState state = start.unit.state.sub_state;
        bool awaits_verdict = !isempty(start.plan.no_probe) && job != 0 &&
                !hook_is_pending(&p->starts, id) && state != SUB_STATE_STARTING;
        if (isempty(start.plan.stamp) && !awaits_verdict)
                return 0;

        /* Without a probe, only the assertion at the beginning of a start can refuse it. */
        if (start_plan_deliver(&start) == EXIT_FAIL)
                return state == SUB_STATE_BEFORE_MAIN ? restart(p, id) : 0;
        if (start.plan.mode != MODE_YES || !before.stamp || streq(before.stamp, start.plan.stamp))
                return 0;

        if (state == SUB_STATE_BEFORE_MAIN && lost_a_command(&before, &start.plan))
                return restart(p, id);
        strv_add_unique(p->changed, id);
        return 0;
}

static int replan(sd_bus *bus, Scope scope, void *changed) {
        _cleanup_(replanner_done)
                Replanner p = { .planner = { .bus = bus, .scope = scope }, .changed = changed };
        _cleanup_(strv_done) Strv ids = { 0 };

        int r = unit_list_fetch_starts(bus, &p.starts);
        if (r < 0)
                return r;

        list_planned_units(scope, &ids);
        MAP_FOREACH(unit, &p.starts.by_name) {
                const char *id = unit->key;

                if (unit_name_kind(id) != NAME_INVALID && !unit_is_ours(id) && !strv_contains(&ids, id) &&
                    unit_has_gate(bus, id) > 0)
                        strv_add(&ids, id);
        }

        STRV_FOREACH(id, &ids) {
                r = replan_unit(&p, *id);
                if (manager_error_is_transient(r))
                        return r;
                if (r < 0)
                        (void) log_error_errno(r, "Cannot plan the start of %s again: %m", *id);
        }
        return 0;
}

void replan_starts(Scope scope) {
        _cleanup_(strv_done) Strv changed = { 0 };

        int r = manager_ask(scope, replan, &changed);
        if (r < 0)
                (void) log_error_errno(r, "Cannot ask the service manager about its jobs: %m");

        STRV_FOREACH(id, &changed)
                (void) run_in_background(scope, check_if_probe_was_skipped, *id);
}
