/* SPDX-License-Identifier: MIT */

#include "replan.h"
#include "children.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/planning/plan-store.h"
#include "hook/planning/start-plan.h"
#include "late-check.h"
#include "sweep.h"

typedef struct Replanner {
        sd_bus *bus;
        Scope scope;
        Table starts;
        Strv *changed;
        DirIndex index;
        bool has_index;
} Replanner;

static void replanner_done(Replanner *p) {
        table_done(&p->starts);
        dir_index_done(&p->index);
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
static int begin_again(const Replanner *p, const char *id) {
        return manager_queue_job(p->bus, "RestartUnit", id, "ignore-requirements");
}

static int replan_unit(Replanner *p, const char *id) {
        _cleanup_free_ char *instance = gate_hook_instance(id), *path = plan_store_path(p->scope, instance);
        _cleanup_(start_plan_done) StartPlan start = { 0 };
        _cleanup_(plan_done) Plan before = { 0 };
        bool has_job = table_has(&p->starts, id);

        if (plan_read_head(path, &before) >= 0 && before.load == plan_store_load(p->scope) &&
            (!has_job || before.job == table_get_u64(&p->starts, id)))
                return 0;

        if (!p->has_index)
                dir_index_scan_scope(&p->index, p->scope);
        p->has_index = true;

        int r = start_plan_make(p->bus, p->scope, &p->index, id, &start);
        if (r < 0)
                return r;

        const char *state = table_get(&start.unit.properties, "SubState");
        bool awaits_verdict = !isempty(start.plan.no_probe) && has_job && !hook_is_pending(&p->starts, id) &&
                !STR_IN_SET(state, "start", "start-post");
        if (isempty(start.plan.stamp) && !awaits_verdict)
                return 0;

        /* Without a probe, only the assertion at the beginning of a start can refuse it. */
        if (start_plan_deliver(&start) == EXIT_FAIL)
                return sub_state_is_before_main(state) ? begin_again(p, id) : 0;
        if (start.plan.mode != MODE_YES || !before.stamp || streq(before.stamp, start.plan.stamp))
                return 0;

        if (sub_state_is_before_main(state) && lost_a_command(&before, &start.plan))
                return begin_again(p, id);
        strv_add_unique(p->changed, id);
        return 0;
}

static int replan(sd_bus *bus, Scope scope, void *changed) {
        _cleanup_(replanner_done) Replanner p = { .bus = bus, .scope = scope, .changed = changed };
        _cleanup_(strv_done) Strv ids = { 0 };

        int r = manager_list_starts(bus, &p.starts);
        if (r < 0)
                return r;

        list_planned_units(scope, &ids);
        FOREACH_ARRAY(job, p.starts.records, p.starts.n_records) {
                const char *id = (*job)->key;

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
