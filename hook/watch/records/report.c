/* SPDX-License-Identifier: MIT */

/* Says why the last start failed, where no denial is the reason. */

#include "generator/lib/unit/setup-steps.h"
#include "hook/gate/refusal.h"
#include "hook/journal/history.h"
#include "judge.h"

static bool was_refused(const RunLog *run, char **ret_reason) {
        _cleanup_(refusal_done) Refusal refusal = { 0 };
        const UnitState *state = &run->last.state,
                        of_probe = { .exec_start_pre = run->last.commands[EXEC_START_PRE] };
        const LoadedCommand *probe = unit_state_ended_probe(&of_probe);

        /* The probe is only the first that the sandbox kills. */
        if (probe && probe->code != CLD_EXITED && (probe->status == SIGSYS || run->oom_usec > 0))
                return false;

        /* The hook refuses before there is an invocation. */
        if (refusal_read(run->unit->scope, run->unit->id, &refusal) >= 0 &&
            (isempty(refusal.invocation_id) ? active_state_is_stopped(state->active_state) :
                                              streq(refusal.invocation_id, state->invocation_id)))
                *ret_reason = TAKE(refusal.reason);

        /* The failure unit may not have written its record yet. */
        return *ret_reason || unit_state_was_refused(&of_probe) || (probe && probe->status == STEP_EXEC);
}

static void report_refusal(const RunLog *run, const char *reason, Report *report) {
        _cleanup_(history_done)
                History history = { .scope = run->unit->scope, .user = run->last.manager_uid };
        const PastReport *past = &history_of(&history, run->unit->id)->start;

        (void) history_read(&history, /* boot= */ NULL, /* all_streams= */ true);

        /* The record of the refusal stands in for a report that the journal lacks. */
        _cleanup_free_ char *why = reason && report_count(&past->report, STATUS_FAIL) == 0 ?
                xformat(": %.*s", (int) strlen(reason) - !!endswith(reason, "."), reason) :
                NULL;

        report_add(report,
                   &(Finding){ .status = STATUS_FAIL,
                               .code = CODE_START_REFUSED,
                               .name = CHECK_NAME_OPT_IN,
                               .directive = KEY_OPT_IN },
                   "the sandbox check refused the start, so the service did not run%s", why ?: "");
        FOREACH_FINDING(f, &past->report)
                if (f->status == STATUS_FAIL)
                        report_add_finding(report, f);
}

static void report_setup(Watch *w, const RunLog *run, const End *end, Report *report) {
        _cleanup_(denials_done) Denials denials = { 0 };

        end_blame_setup(w, run, end, &denials);
        if (denials.n > 0)
                return;

        _cleanup_free_ char *step = end->status == EXIT_STATUS_EXEC && end->command ?
                xformat("execute %s", end->command->program) :
                xstrdup(setup_step_describe(end->status));
        report_add(report,
                   &(Finding){ .status = STATUS_INFO,
                               .code = CODE_START_FAILED,
                               .name = "start",
                               .directive = "ExecStart" },
                   "systemd could not %s (%s), for a reason other than the sandbox", step,
                   strerror(end->error));
}

int watch_report_start(Watch *w, sd_bus *bus, Report *report) {
        _cleanup_(run_log_done) RunLog run = { 0 };
        _cleanup_free_ char *reason = NULL;

        int r = run_log_read(bus, &w->unit, &w->plan.sandbox, /* since_usec= */ 0, /* floor_usec= */ 0,
                             &run);
        if (r < 0)
                return r;

        if (was_refused(&run, &reason)) {
                report_refusal(&run, reason, report);
                return 1;
        }

        /* Without systemd's message, the status may be the service's own. */
        FOREACH_END(end, &run)
                if (end->code != 0 && end->error != 0 && end_is_of_setup(end) &&
                    !(end->command && end->command->ignores_failure)) {
                        report_setup(w, &run, end, report);
                        break;
                }
        return 0;
}
