/* SPDX-License-Identifier: MIT */

/* Makes sure that the probe did not run, checks a temporary unit, and stops the real one on a FAIL. */

#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/gate/kernel-command-line.h"
#include "generator/lib/unit/numbers.h"
#include "hook/gate/refusal.h"
#include "hook/journal/unit-log.h"
#include "hook/manager/invocations.h"
#include "hook/manager/loaded-text.h"
#include "hook/manager/unit-list.h"
#include "hook/planning/planner.h"
#include "hook/trial/check-unit.h"
#include "late-check.h"
#include "probe/journal.h"
#include "probe/refusal-text.h"

#define POLL_USEC 500000

static int make_report(const LoadedUnit *unit, Report *ret) {
        _cleanup_(session_done) Session session = { 0 };

        /* The strings stay the unit's. */
        const Subject subject = { .id = unit->id,
                                  .run_as = unit->id,
                                  .fragment = unit->fragment,
                                  .scope = unit->scope,
                                  .text = unit->text };

        if (unit->text.is_socket) {
                judge_settings(&(PlanInput){ .purpose = PLAN_FOR_FORECAST,
                                             .subject = &subject,
                                             .version = unit->version },
                               ret);
                return 0;
        }

        int r = session_open(unit->scope, &session);
        return r < 0 ? r : check_unit(&session, &subject, &(CheckOptions){ 0 }, ret);
}

static int check_late(sd_bus *bus, const LoadedUnit *unit, Mode mode, const char *why) {
        _cleanup_free_ char *invocation = invocation_of(unit->scope, unit->id);
        _cleanup_(plan_done) Plan plan;

        plan_init(&plan, unit->scope, unit->version);
        plan.unit = unit->id;
        plan.mode = mode;
        plan.brief = opt_in_logs_summary(&unit->text);

        /* The errors say why there is no report. That alone is no reason to stop a service. */
        unit_log_errors(unit->scope, unit->id);
        if (!invocation ||
            (make_report(unit, &plan.report) < 0 && report_count(&plan.report, STATUS_FAIL) == 0))
                return 0;

        /* A later start has its own check. */
        _cleanup_free_ char *now = invocation_of(unit->scope, unit->id);
        if (now && !streq(now, invocation))
                return 0;

        bool stop = mode == MODE_YES && report_exit_status(&plan.report) != EXIT_NO_FAIL;
        _cleanup_free_ char *reason = refusal_reason(&plan.report),
                            *line = xformat("%s %s, so it was checked after its start%s.", unit->id, why,
                                            stop ? ", and is stopped because of a FAIL" : "");

        unit_log(unit->scope, unit->id, stop ? LOG_CRIT : LOG_NOTICE, MESSAGE_ID_LATE_CHECK, line);
        (void) setenv("INVOCATION_ID", invocation, /* overwrite= */ true);
        journal_send_report(&plan);
        if (!stop)
                return 0;

        (void) refusal_write(unit->scope, unit->id, invocation, reason);
        int r = manager_stop_unit(bus, unit->id);
        return r < 0 ? log_error_errno(r, "Cannot stop %s: %m", unit->id) : 0;
}

/* A service that was running when its file got the opt-in is left alone. Nobody can set a ctime back. */
static bool started_after(const UnitState *state, const char *path) {
        struct stat st;

        return stat(path, &st) >= 0 &&
                state->inactive_exit_usec >
                (uint64_t) st.st_ctim.tv_sec * USEC_PER_SEC + (uint64_t) st.st_ctim.tv_nsec / 1000;
}

int check_if_ungated(sd_bus *bus, Scope scope, void *id) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        _cleanup_(unit_state_done) UnitState state = { 0 };
        OptIn opt_in;

        int r = unit_has_gate(bus, id);
        if (r != 0)
                return r;

        r = unit_state_fetch(bus, id, UNIT_INACTIVE_EXIT_TIMESTAMP, &state);
        if (r >= 0)
                r = loaded_unit_fetch(bus, scope, id, &unit);
        if (r < 0)
                return r;

        opt_in_parse(&unit.text, &opt_in);
        if (unit.is_outdated || opt_in.mode == MODE_NO || !started_after(&state, opt_in.line->path))
                return 0;
        return check_late(bus, &unit, MIN(opt_in.mode, kernel_command_line_mode("")),
                          "was loaded before it had a gate");
}

static int await_main_command(sd_bus *bus, const char *id) {
        for (;;) {
                _cleanup_(unit_list_done) UnitList loaded = { 0 };

                int r = unit_list_fetch(bus, id, &loaded);
                if (r < 0 || unit_list_get(&loaded, id).sub_state != SUB_STATE_BEFORE_MAIN)
                        return r;
                (void) usleep(POLL_USEC);
        }
}

int check_if_probe_was_skipped(sd_bus *bus, Scope scope, void *id) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        ManagerInfo manager;
        int r;

        if ((r = await_main_command(bus, id)) < 0 || (r = loaded_unit_fetch(bus, scope, id, &unit)) < 0 ||
            (r = manager_info_fetch(bus, &manager)) < 0)
                return r;

        const LoadedCommands *main_commands = &unit.state.exec_start;
        if (main_commands->n == 0 || unit.gate.mode != MODE_YES || unit_state_ended_probe(&unit.state) ||
            main_commands->items->start_usec <= manager.units_load_usec)
                return 0;
        return check_late(bus, &unit, MODE_YES, "was changed during its ExecStartPre= commands");
}
