/* SPDX-License-Identifier: MIT */

#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "generator/gate/gate.h"
#include "generator/gate/layout.h"
#include "generator/gate/schedule.h"
#include "generator/unit/unit-name.h"
#include "host-facts.h"
#include "marks.h"
#include "plan-store.h"
#include "planner.h"
#include "probe/finding/settle.h"
#include "probe/journal.h"
#include "probe/plan/freshness.h"
#include "probe/refusal-text.h"
#include "probe/rules/foresee.h"
#include "refusal.h"
#include "renew.h"

/* Starts that arrive while the planner works wait for it, so it looks again, but must not starve the first.
 */
#define ROUNDS_MAX 8

static bool depends_on(const LoadedUnit *unit, const char *dependency, const char *other) {
        FOREACH_ROW(row, table_record(&unit->properties, dependency))
                if (streq(strv_get(row, 0), other))
                        return true;
        return false;
}

/* Whether Restart= is about to try again after a refusal. */
static bool repeats_refusal(const LoadedUnit *unit) {
        return probe_end_is_verdict(probe_end(&unit->properties)) &&
                table_get_u64(&unit->properties, "NRestarts") > 0 &&
                !table_is(&unit->properties, "ActiveState", "failed");
}

/* Only a hook can tell the probe that it repeats itself. OnFailure= brings it back, where Restart= runs
 * that. */
static bool restarts_unseen(const LoadedUnit *unit, const Plan *plan) {
        return plan->mode == MODE_YES && !table_is(&unit->properties, "Restart", "no") &&
                !table_is(&unit->properties, "RestartMode", "normal");
}

/* The hook's conditions see "systemctl set-property" only while its files exist. */
static bool has_set_property(const LoadedUnit *unit) {
        FOREACH_ROW(row, table_record(&unit->properties, "DropInPaths"))
                if (path_is_set_property(strv_get(row, 0)))
                        return true;
        return false;
}

static bool awaits_review(const Policy *policy) {
        FOREACH_WAIVER(w, policy)
                if (!isempty(w->review) && !w->overdue)
                        return true;
        return false;
}

static Lifetime lifetime_of(const LoadedUnit *unit, const Plan *plan, bool forecast_follows) {
        if (isempty(plan->stamp) || has_set_property(unit))
                return LIFETIME_START;
        if (depends_on(unit, "Wants", PLANNER_UNIT))
                return LIFETIME_ROUND;

        /* Unless the watcher keeps the unit loaded, its next start may read other files. */
        if (!depends_on(unit, "After", WATCHER_UNIT) || unit->edited.n > 0 || plan->repeat ||
            restarts_unseen(unit, plan) || awaits_review(&plan->policy) ||
            host_facts_are_fleeting(&plan->sandbox, &plan->host))
                return LIFETIME_START;

        /* Early in the boot most mounts are missing. The forecast ends that round. */
        if (table_is(&unit->properties, "SystemState", "initializing"))
                return forecast_follows ? LIFETIME_ROUND : LIFETIME_START;
        return LIFETIME_LOAD;
}

static void watch_files(const LoadedUnit *unit, Plan *plan) {
        /* There, the same paths are other files. */
        if (sandbox_has_root(&plan->sandbox))
                return;

        FOREACH_STRING(key, "FragmentPath", "DropInPaths")
                FOREACH_ROW(row, table_record(&unit->properties, key))
                        if (!path_is_generated(strv_get(row, 0)))
                                plan_watch_file(plan, strv_get(row, 0));

        _cleanup_(strv_done) Strv search_path = { 0 };
        scope_search_path(unit->scope, &search_path);
        STRV_FOREACH(dir, &search_path)
                if (path_is_set_property(*dir))
                        strv_consume(&plan->control_dirs, xformat("%s/%s.d", *dir, unit->id));
}

static int make_plan(sd_bus *bus, Scope scope, const DirIndex *index, const char *id, LoadedUnit *ret_unit,
                     Plan *ret_plan) {
        int r = loaded_unit_fetch(bus, scope, id, ret_unit);
        if (r < 0)
                return r;

        plan_build(ret_unit, PLAN_FOR_UNIT, index, ret_plan);
        ret_plan->repeat = repeats_refusal(ret_unit);
        watch_files(ret_unit, ret_plan);
        return 0;
}

/* For a unit that can have no probe. Its gate requires the hook, if it is enforced. */
static ExitStatus give_verdict(const LoadedUnit *unit, Plan *plan) {
        plan->mode = gate_read_mode(loaded_unit_gate(unit));
        rules_without_probe(&plan->sandbox, &plan->report);
        policy_settle(&plan->policy, SIGHT_START, &plan->report);
        journal_send_report(plan);

        ExitStatus status = plan->mode == MODE_WARN ? EXIT_NO_FAIL : report_exit_status(&plan->report);
        _cleanup_free_ char *reason = refusal_reason(&plan->report);
        if (status == EXIT_NO_FAIL)
                refusal_remove(unit->scope, unit->id);
        else
                (void) refusal_write(unit->scope, unit->id, "", reason);
        return status;
}

static int renew_once(sd_bus *bus, const Marks *marks, const char *instance, const char *id) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        _cleanup_(plan_done) Plan plan = { 0 };
        _cleanup_(dir_index_done) DirIndex index = { 0 };

        dir_index_scan_scope(&index, marks->scope);
        int r = make_plan(bus, marks->scope, &index, id, &unit, &plan);
        if (r < 0)
                return r;

        if (!isempty(plan.obstacle))
                return (int) give_verdict(&unit, &plan);
        if (isempty(plan.stamp))
                log_error(
                        "%s is not checked, because the probe is not among its ExecStartPre= commands. Run "
                        "\"systemctl daemon-reload\".",
                        unit.id);

        r = plan_store_write(marks->scope, instance, &plan);
        if (r < 0) {
                _cleanup_free_ char *path = plan_store_path(marks->scope, instance);

                (void) log_error_errno(r, "Cannot write the plan %s: %m", path);
                return EXIT_CANNOT_CHECK;
        }

        bool lasts = lifetime_of(&unit, &plan, /* forecast_follows= */ false) == LIFETIME_LOAD;
        marks_set(marks, instance, lasts ? LIFETIME_LOAD : LIFETIME_START);
        return 0;
}

int renew_plan(sd_bus *bus, Scope scope, const char *instance) {
        _cleanup_free_ char *id = NULL;

        /* A hook that runs is only slow, and load must not turn into a refusal. */
        (void) sd_notify(0, "EXTEND_TIMEOUT_USEC=600000000");

        int r = unit_of_hook(bus, instance, &id);
        for (bool again = r >= 0; again;) {
                _cleanup_(marks_close) Marks marks = marks_open(scope);

                r = renew_once(bus, &marks, instance, id);
                again = r == 0 && marks_expired(&marks);
        }

        if (r == 0)
                (void) plan_store_collect_garbage(bus, scope, instance);
        return r;
}

static int renew_for_job(sd_bus *bus, const Marks *marks, const DirIndex *index, const char *id,
                         bool hook_waits) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        _cleanup_(plan_done) Plan plan = { 0 };
        _cleanup_free_ char *instance = gate_hook_instance(id);

        (void) sd_notify(0, "EXTEND_TIMEOUT_USEC=30000000");

        int r = make_plan(bus, marks->scope, index, id, &unit, &plan);
        if (r < 0)
                return r;

        Lifetime lifetime = lifetime_of(&unit, &plan, marks_have(marks, LOAD_FILE_RELOADED));
        if (isempty(plan.stamp) || (hook_waits && lifetime == LIFETIME_START))
                return 0;

        /* The probe may be on its way already, with the stamp from before the reload. */
        if (!hook_waits)
                plan_store_keep_previous(marks->scope, instance);

        /* The hook will try again, and say why it cannot. */
        if (plan_store_write(marks->scope, instance, &plan) >= 0)
                marks_set(marks, instance, lifetime);
        return 0;
}

/* Whether the unit has a gate, and a hook that is neither masked nor broken. */
static bool has_hook(sd_bus *bus, const char *hook) {
        _cleanup_(table_done) Table t = { 0 };
        const PropertyQuery queries[] = {
                { .unit = hook, .interface = INTERFACE_UNIT, .name = "LoadState" },
                { .unit = hook, .interface = INTERFACE_UNIT, .name = "WantedBy" },
        };

        return manager_query(bus, queries, ELEMENTSOF(queries), &t) >= 0 &&
                table_is(&t, "LoadState", "loaded") && !isempty(table_get(&t, "WantedBy"));
}

/* Returns whether there was anything to do. After a reload, that includes starts that are past their hook.
 */
static int renew_round(sd_bus *bus, const Marks *marks, bool reloaded, Map *seen) {
        _cleanup_(map_done) Map starting = { 0 };
        _cleanup_(dir_index_done) DirIndex index = { 0 };
        bool any = false;

        int r = manager_list_starts(bus, &starting);
        if (r < 0)
                return r;

        MAP_FOREACH(job, &starting) {
                if (unit_name_kind(job->key) == NAME_INVALID || unit_is_ours(job->key))
                        continue;

                _cleanup_free_ char *instance = gate_hook_instance(job->key),
                                    *hook = xformat(HOOK_PREFIX "%s" SERVICE_SUFFIX, instance);
                bool hook_waits = map_contains(&starting, hook);

                if (hook_waits && endswith(job->key, SOCKET_SUFFIX))
                        continue;
                if (marks_have(marks, instance) || !(hook_waits || (reloaded && has_hook(bus, hook))) ||
                    !map_add_key(seen, job->key))
                        continue;

                if (!any)
                        dir_index_scan_scope(&index, marks->scope);
                r = renew_for_job(bus, marks, &index, job->key, hook_waits);
                if (r < 0)
                        return r;
                any = true;
        }
        return any;
}

static int renew_all(sd_bus *bus, const Marks *marks) {
        _cleanup_(map_done) Map seen = { 0 };
        bool reloaded = marks_have(marks, LOAD_FILE_RELOADED);
        int r = 1;

        marks_end_round(marks);
        for (unsigned round = 0; r > 0 && round < ROUNDS_MAX; round++)
                r = renew_round(bus, marks, reloaded && round == 0, &seen);
        if (r < 0)
                return r;

        marks_remove(marks, LOAD_FILE_RELOADED);
        if (reloaded && (marks_have(marks, LOAD_FILE_ENFORCED) || marks_have(marks, LOAD_FILE_ROUND)))
                (void) manager_restart_unit(bus, FORECAST_UNIT);
        return 0;
}

int renew_pending_plans(sd_bus *bus, Scope scope) {
        (void) plan_store_collect_garbage(bus, scope, "");

        for (;;) {
                _cleanup_(marks_close) Marks marks = marks_open(scope);

                /* Without marks, every hook runs anyway. */
                int r = marks.fd >= 0 ? renew_all(bus, &marks) : 0;
                if (r < 0 || !marks_expired(&marks))
                        return r;
        }
}
