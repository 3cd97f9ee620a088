/* SPDX-License-Identifier: MIT */

/* Finds the starts that wait for a plan, and makes one for each. */

#include <systemd/sd-daemon.h>

#include "generator/lib/basic/clock.h"
#include "generator/lib/unit/unit-name.h"
#include "hooks.h"
#include "plan-store.h"
#include "start-plan.h"

/* The planner looks again for starts that arrived while it worked, but must not starve the first. */
#define ROUNDS_MAX 8

int plan_own_start(sd_bus *bus, Scope scope, void *instance) {
        _cleanup_(start_planner_done) StartPlanner planner = { .bus = bus, .scope = scope };
        _cleanup_(start_plan_done) StartPlan start = { 0 };
        _cleanup_free_ char *id = NULL;

        /* A hook that runs is only slow, and load must not turn into a refusal. */
        (void) sd_notify(0, "EXTEND_TIMEOUT_USEC=600000000");
        plan_store_unmark(scope, instance);

        int r = unit_of_hook(bus, instance, &id);
        if (r < 0)
                return r;

        r = start_plan_make(&planner, id, &start);
        if (r < 0)
                return r;

        if (isempty(start.plan.stamp) && isempty(start.plan.no_probe))
                log_error(
                        "%s is not checked, because the probe is not among its ExecStartPre= commands. Run "
                        "\"systemctl daemon-reload\".",
                        id);
        return (int) start_plan_deliver(&start);
}

/* The planner's timeout is for one unit. The manager has to wake up for this, so a crowd shares one. */
static void extend_timeout(void) {
        static uint64_t next_msec;

        if (now_msec() < next_msec)
                return;

        next_msec = now_msec() + 1000;
        (void) sd_notify(0, "EXTEND_TIMEOUT_USEC=31000000");
}

static int plan_for_hook(StartPlanner *planner, const char *id) {
        _cleanup_(start_plan_done) StartPlan start = { 0 };
        Scope scope = planner->scope;

        extend_timeout();

        /* Whatever is left undone here, the hook does, or says why it cannot. */
        int r = start_plan_make(planner, id, &start);
        if (r >= 0 && !isempty(start.plan.stamp) &&
            plan_store_write(scope, start.instance, &start.plan) >= 0)
                plan_store_mark(scope, start.instance);
        return manager_error_is_transient(r) ? r : 0;
}

/* Returns whether there was anything to do. */
static int plan_round(sd_bus *bus, Scope scope, Map *jobs_seen) {
        _cleanup_(unit_list_done) UnitList starts = { 0 };
        _cleanup_(start_planner_done) StartPlanner planner = { .bus = bus, .scope = scope };
        bool any = false;

        int r = unit_list_fetch_starts(bus, &starts);
        if (r < 0)
                return r;

        MAP_FOREACH(unit, &starts.by_name) {
                const char *id = unit->key;
                _cleanup_free_ char *job = xformat("%u", unit_list_get(&starts, id).job);

                if (unit_name_kind(id) == NAME_INVALID || !hook_is_pending(&starts, id) ||
                    !map_add_key(jobs_seen, job))
                        continue;

                r = plan_for_hook(&planner, id);
                if (r < 0)
                        return r;
                any = true;
        }
        return any;
}

int plan_waiting_starts(sd_bus *bus, Scope scope, _unused_ void *unused) {
        _cleanup_(map_done) Map jobs_seen = { 0 };
        int r = 1;

        plan_store_unmark_all(scope);
        for (unsigned round = 0; r > 0 && round < ROUNDS_MAX; round++)
                r = plan_round(bus, scope, &jobs_seen);
        return MIN(r, 0);
}
