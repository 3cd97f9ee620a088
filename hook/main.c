/* SPDX-License-Identifier: MIT */

/* The hook: runs outside the sandbox before each start of a gated service, and writes its plan. */

#include <sys/stat.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "generator/gate/gate.h"
#include "generator/gate/layout.h"
#include "generator/unit/unit-name.h"
#include "hook/planning/plan-store.h"
#include "hook/planning/planner.h"
#include "probe/finding/settle.h"
#include "probe/journal.h"
#include "probe/rules/foresee.h"

#define RETRY_USEC 100000
#define RETRIES_MAX 200

static Scope scope;
static const char *subject;

/* The OBJECT_ field files the line under the service that is about to be refused. */
static void log_to_journal(int priority, const char *text) {
        (void) sd_journal_send("MESSAGE=%s", text, "PRIORITY=%d", priority,
                               "MESSAGE_ID=" MESSAGE_ID_HOOK_ERROR, "SYSLOG_IDENTIFIER=" PROGRAM_NAME,
                               "SANDBOX_CHECK_UNIT=%s", subject, "%s=%s",
                               scope == SCOPE_SYSTEM ? "OBJECT_SYSTEMD_UNIT" : "USER_UNIT", subject, NULL);
}

/* Where the instance is a hash, the unit is the one that pulled the hook in. */
static int find_unit(sd_bus *bus, const char *instance, char **ret) {
        _cleanup_free_ char *hook = xformat(HOOK_PREFIX "%s" SERVICE_SUFFIX, instance);
        _cleanup_(table_done) Table t = { 0 };

        if (service_name_kind(instance) == NAME_INVALID) {
                int r = manager_query(
                        bus,
                        &(PropertyQuery){ .unit = hook, .interface = INTERFACE_UNIT, .name = "WantedBy" }, 1,
                        &t);
                if (r < 0)
                        return r;

                instance = table_get(&t, "WantedBy");
                if (service_name_kind(instance) == NAME_INVALID)
                        return -ENXIO;
        }

        *ret = xstrdup(instance);
        return 0;
}

static int fetch(const char *instance, sd_bus **ret_bus, LoadedUnit *ret) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;
        _cleanup_free_ char *id = NULL;

        int r = manager_connect(scope, &bus);
        if (r >= 0)
                r = find_unit(bus, instance, &id);
        if (r >= 0)
                r = loaded_unit_fetch(bus, scope, id, ret);
        if (r >= 0)
                *ret_bus = TAKE(bus);
        return r;
}

/* For a unit that can have no probe. Its gate requires the hook, if it is enforced. */
static ExitStatus give_verdict(const LoadedUnit *unit, Plan *plan) {
        plan->mode = gate_read_mode(loaded_unit_gate(unit));
        rules_without_probe(&plan->sandbox, &plan->report);
        policy_settle(&plan->policy, SIGHT_START, &plan->report);
        journal_send_report(plan);
        return plan->mode == MODE_WARN ? EXIT_NO_FAIL : report_exit_status(&plan->report);
}

/* Returns an ExitStatus, or an error that it has logged. */
static int run(const char *instance) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        _cleanup_(plan_done) Plan plan = { 0 };
        int r;

        /* "systemctl daemon-reexec" drops the connection, and the socket is gone for a moment. */
        for (unsigned tries = 0;
             manager_error_is_transient(r = fetch(instance, &bus, &unit)) && tries < RETRIES_MAX; tries++)
                (void) usleep(RETRY_USEC);
        if (r < 0)
                return log_error_errno(r, "Cannot ask the service manager about %s: %m", instance);

        plan_build(&unit, PLAN_FOR_UNIT, &plan);
        if (!isempty(plan.obstacle))
                return (int) give_verdict(&unit, &plan);
        if (isempty(plan.stamp))
                log_error(
                        "%s is not checked, because the probe is not among its ExecStartPre= commands. Run "
                        "\"systemctl daemon-reload\".",
                        unit.id);

        r = plan_store_write(scope, instance, &plan);
        if (r < 0) {
                _cleanup_free_ char *path = plan_store_path(scope, instance);

                return log_error_errno(r, "Cannot write the plan %s: %m", path);
        }

        (void) plan_store_collect_garbage(bus, scope, instance);
        return 0;
}

int main(int argc, char **argv) {
        if (argc != 3 || argv[1][0] != '/' || strchr(argv[2], '/')) {
                log_error("Usage: %s RUNTIME-DIR UNIT", argv[0]);
                return EXIT_CANNOT_CHECK;
        }

        scope = streq(argv[1], "/run") ? SCOPE_SYSTEM : SCOPE_USER;
        subject = argv[2];
        log_set_target(log_to_journal);
        umask(0022);

        int r = run(argv[2]);
        return r < 0 ? EXIT_CANNOT_CHECK : r;
}
