/* SPDX-License-Identifier: MIT */

/* Makes and stores it, or gives the verdict where no probe can run. */

#include "start-plan.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/policy/verdict.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/manager/loaded-text.h"
#include "plan-store.h"
#include "probe/journal.h"
#include "probe/plan/freshness.h"
#include "probe/refusal-text.h"
#include "probe/rules/forecast/forecast.h"
#include "refusal.h"

/* Whether Restart= is about to try again after a refusal. */
static bool repeats_refusal(const LoadedUnit *unit) {
        return unit_state_was_refused(&unit->state) && unit->state.n_restarts > 0 &&
                unit->state.sub_state != SUB_STATE_FAILED;
}

static void watch_set_properties(const LoadedUnit *unit, Plan *plan) {
        _cleanup_(strv_done) Strv search_path = { 0 };

        /* Under a root of its own, the probe would find other files at these paths. */
        if (sandbox_has_root(&plan->sandbox))
                return;

        STRV_FOREACH(path, &unit->state.drop_ins)
                if (path_is_set_property(*path))
                        plan_watch_file(plan, *path);

        scope_search_path(unit->scope, &search_path);
        STRV_FOREACH(dir, &search_path)
                if (path_is_set_property(*dir))
                        strv_consume(&plan->control_dirs, xformat("%s/%s.d", *dir, unit->id));
}

static void start_planner_begin(StartPlanner *planner) {
        _cleanup_(strv_done) Strv dirs = { 0 };

        scope_search_path(planner->scope, &dirs);
        dir_index_scan(&planner->index, "", &dirs);
        self_init(&planner->self, /* s= */ NULL, /* thorough= */ false);
}

void start_planner_done(StartPlanner *planner) {
        dir_index_done(&planner->index);
}

int start_plan_make(StartPlanner *planner, const char *id, StartPlan *ret) {
        Plan *plan = &ret->plan;

        if (!planner->index.root)
                start_planner_begin(planner);

        /* Before any question, so that a reload in between makes the plan look older rather than newer. */
        uint64_t load = plan_store_load(planner->scope);

        int r = loaded_unit_fetch(planner->bus, planner->scope, id, &ret->unit);
        if (r < 0)
                return r;

        ret->instance = gate_hook_instance(id);
        plan_build(&(PlanInput){ .purpose = PLAN_FOR_START,
                                 .loaded = &ret->unit,
                                 .host = &planner->self.evidence,
                                 .index = &planner->index },
                   plan);
        plan->repeat = repeats_refusal(&ret->unit);
        plan->job = ret->unit.state.job;
        plan->load = load;
        FOREACH_LOADED_COMMAND(command, &ret->unit.state.exec_start_pre)
                strv_consume(&plan->commands, xformat("%04x", command->hash));
        watch_set_properties(&ret->unit, plan);
        return 0;
}

void start_plan_done(StartPlan *start) {
        loaded_unit_done(&start->unit);
        plan_done(&start->plan);
        free(start->instance);
}

static ExitStatus give_verdict(const LoadedUnit *unit, Plan *plan) {
        plan->mode = unit->gate.mode;
        rules_without_probe(&plan->sandbox, &plan->report);
        policy_apply(&plan->policy, BASIS_START, &plan->report);
        journal_send_report(plan);

        ExitStatus status = plan->mode == MODE_WARN ? EXIT_NO_FAIL : report_exit_status(&plan->report);
        _cleanup_free_ char *reason = refusal_reason(&plan->report);
        if (status == EXIT_NO_FAIL)
                refusal_remove(unit->scope, unit->id);
        else
                (void) refusal_write(unit->scope, unit->id, "", reason);
        return status;
}

ExitStatus start_plan_deliver(StartPlan *start) {
        Scope scope = start->unit.scope;

        ExitStatus status =
                isempty(start->plan.no_probe) ? EXIT_NO_FAIL : give_verdict(&start->unit, &start->plan);
        if (status != EXIT_NO_FAIL) {
                plan_store_discard(scope, start->instance, /* inode= */ 0, /* remove= */ false);
                return status;
        }

        int r = plan_store_write(scope, start->instance, &start->plan);
        if (r < 0) {
                _cleanup_free_ char *path = plan_store_path(scope, start->instance);

                (void) log_error_errno(r, "Cannot write the plan %s: %m", path);
                return EXIT_CANNOT_CHECK;
        }
        return EXIT_NO_FAIL;
}

bool hook_is_pending(const UnitList *starts, const char *id) {
        _cleanup_free_ char *instance = gate_hook_instance(id),
                            *hook = xformat(HOOK_PREFIX "%s" SERVICE_SUFFIX, instance);

        return unit_list_get(starts, hook).is_listed;
}
