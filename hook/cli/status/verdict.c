/* SPDX-License-Identifier: MIT */

/* Weighs the journal's report against what the manager remembers of that start. */

#include <inttypes.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/policy/opt-in.h"
#include "generator/lib/unit/numbers.h"
#include "generator/lib/unit/setup-steps.h"
#include "hook/cli/options.h"
#include "hook/manager/loaded-unit.h"
#include "probe/refusal-text.h"
#include "verdict.h"

/* A service is in a loop if it was restarted this often, and the last time was this recent. */
#define LOOP_RESTARTS 2
#define LOOP_USEC (60 * USEC_PER_SEC)

static bool is_of_last_start(const PastReport *past, const LastStart *start, const UnitHistory *history) {
        const char *last = start->invocation ?: history->invocation;

        return past->time_usec > 0 && (!past->invocation || !last || streq(past->invocation, last));
}

static bool probe_failed(const LastStart *start) {
        return start->probe_usec > 0 && (start->probe_was_killed || start->probe_status != EXIT_NO_FAIL);
}

static bool probe_could_not_check(const LastStart *start) {
        return probe_failed(start) &&
                (start->probe_was_killed || start->probe_status == EXIT_CANNOT_CHECK ||
                 start->probe_status >= EXIT_STATUS_OF_SYSTEMD);
}

/* Such as User=nosuchuser. ExecStart= would have failed in the same way. */
static bool setup_failed(const LastStart *start) {
        return probe_failed(start) && !start->probe_was_killed &&
                start->probe_status >= EXIT_STATUS_OF_SYSTEMD && start->probe_status != EXIT_STATUS_EXEC;
}

static void take_report(PastReport *past, Result *result) {
        result->reported = true;
        result->report = TAKE(past->report);
        result->time_usec = past->time_usec;
        memcpy(result->logged_counts, past->counts, sizeof(past->counts));
}

static void take_exit_status(Scope scope, const LastStart *start, Result *result) {
        _cleanup_free_ char *fix = xformat("Run \"" PROGRAM_NAME "%s check %s\" for the findings.",
                                           scope_option(scope), result->unit);
        Finding f = { .status = STATUS_FAIL,
                      .code = CODE_PROBE_NOT_RUN,
                      .name = CHECK_NAME_PLAN,
                      .directive = KEY_OPT_IN };

        if (start->probe_was_killed)
                report_add(&result->report, &f, "cannot check: the probe was killed by signal %s",
                           sigabbrev_np(start->probe_status) ?: "?");
        else if (start->probe_status >= EXIT_STATUS_OF_SYSTEMD)
                report_add(&result->report, &f,
                           "cannot check: systemd could not run the probe (exit status %d)",
                           start->probe_status);
        else {
                bool passed = start->probe_status == EXIT_NO_FAIL,
                     judged = start->probe_status != EXIT_CANNOT_CHECK;

                f.status = passed ? STATUS_INFO : STATUS_FAIL;
                f.code = CODE_REPORT_LOST;
                f.name = judged ? CHECK_NAME_OPT_IN : CHECK_NAME_PLAN;
                f.fix = fix;
                report_add(&result->report, &f,
                           "the manager recorded that the probe %s, but its report is not in the journal",
                           passed         ? "found no FAIL" :
                                   judged ? "found a FAIL" :
                                            "could not check");
        }

        result->reported = result->report_is_lost = true;
        result->time_usec = start->probe_usec;
}

static void take_refusal(const Refusal *refusal, Result *result) {
        const char *end = endswith(refusal->reason, ".") ?: strchr(refusal->reason, '\0');

        report_add(&result->report,
                   &(Finding){ .status = STATUS_FAIL,
                               .code = CODE_REPORT_LOST,
                               .name = CHECK_NAME_OPT_IN,
                               .directive = KEY_OPT_IN },
                   "the report is not in the journal, but the start is on record as refused: %.*s",
                   (int) (end - refusal->reason), refusal->reason);
        result->reported = result->report_is_lost = true;
        result->time_usec = refusal->usec;
}

static void note_no_verdict(Scope scope, const LastStart *start, const UnitHistory *history,
                            Result *result) {
        if (!result->gated || (!start->invocation && !history->invocation))
                return;

        if (start->starting)
                result_note(result, NOTE_NO_VERDICT, "is starting, and has no verdict yet.");
        else if (start->other_command_ran && start->probe_usec == 0)
                result_note(result, NOTE_NO_VERDICT,
                            "has no verdict, because its last start ended before the probe's turn.");
        else if ((start->failed || start->awaits_restart) && start->main_usec == 0)
                result_note(result, NOTE_MAYBE_REFUSED,
                            "failed before its command ran, and no verdict of that start is left. Run "
                            "\"" PROGRAM_NAME "%s check %s\".",
                            scope_option(scope), result->unit);
        else if (start->probe_usec > 0)
                result_note(result, NOTE_NO_VERDICT,
                            "has no verdict: its last start left no report, so the probe may not have run.");
        else
                result_note(
                        result, NOTE_NO_VERDICT,
                        "has no verdict: it last started before it was gated, or that report is not in the "
                        "journal.");
}

static bool was_enforced(const LastStart *start, const PastReport *past, const Result *result) {
        if (start->refusal.reason)
                return true;
        if (start->probe_usec > 0)
                return !start->probe_is_optional;
        if (!result->report_is_lost && past->mode)
                return streq(past->mode, "yes");
        return start->main_usec == 0 && result->gated && streq(result->mode, "yes");
}

static bool restarts_in_loop(const LastStart *start, uint64_t now_usec) {
        /* A service that ends well and waits for its next turn is how some run a job every hour. */
        if (start->awaits_restart && !streq(start->result, "success"))
                return true;

        /* Until its command runs, a start has no time. */
        return start->n_restarts >= LOOP_RESTARTS && (start->awaits_restart || !start->stopped) &&
                (start->main_usec == 0 || now_usec < start->main_usec + LOOP_USEC);
}

static void note_health(Scope scope, const LastStart *start, uint64_t now_usec, Result *result) {
        bool passed = result->reported && result_count(result, STATUS_FAIL) == 0;
        _cleanup_free_ char *advice = diagnose_advice(scope, result->unit),
                            *hint = passed ?
                xformat("The sandbox may be too tight for it. %s", advice) :
                xformat("\"systemctl%s status %s\" shows why.", scope_option(scope), result->unit);

        if (start->failed)
                result_note(result, NOTE_FAILED, "%s (%s). %s",
                            passed ? "passed the check, but has failed since" : "has failed", start->result,
                            hint);
        else if (restarts_in_loop(start, now_usec))
                result_note(result, NOTE_RESTARTING, "%sis restarting in a loop (restarts: %" PRIu64 "). %s",
                            passed ? "passed the check, but " : "", start->n_restarts, hint);
}

void verdict_find(Scope scope, const LastStart *start, UnitHistory *history, uint64_t now_usec,
                  Result *result) {
        PastReport *past = &history->start;

        /* In a loop of refusals, the start that is under way must not hide the one before. */
        bool usable = is_of_last_start(past, start, history) ||
                (start->starting && start->n_restarts > 0 && past_report_failed(past));

        /* The manager's record outweighs a report that claims more. But with "-", systemd gives status 0 to
         * a command that it could not find, so that proves nothing. */
        if (usable && (!(probe_failed(start) || start->refusal.reason) || past_report_failed(past)))
                take_report(past, result);
        else if (start->refusal.reason && !probe_could_not_check(start))
                take_refusal(&start->refusal, result);
        else if (probe_failed(start) || (start->probe_usec > 0 && !start->probe_is_optional))
                take_exit_status(scope, start, result);

        if (setup_failed(start))
                result_note(result, NOTE_SETUP_FAILED,
                            "failed before it could be checked: systemd could not %s (exit status %d). "
                            "\"systemctl%s status %s\" shows why.",
                            setup_step_describe(start->probe_status), start->probe_status,
                            scope_option(scope), result->unit);
        else if (!result->reported)
                note_no_verdict(scope, start, history, result);
        else if (result_count(result, STATUS_FAIL) > 0 && was_enforced(start, past, result))
                result_note(result, NOTE_REFUSED,
                            "was refused at its last start. \"" PROGRAM_NAME "%s status %s\" shows why.",
                            scope_option(scope), result->unit);

        /* Whatever the verdict is, unless another note has explained the failure. */
        if (!result_has_outage(result) && !result->notes[NOTE_MAYBE_REFUSED])
                note_health(scope, start, now_usec, result);
}

void drift_find(Scope scope, const LastStart *start, UnitHistory *history, Result *result) {
        _cleanup_(strv_done) Strv keys = { 0 };
        PastReport *inspection = &history->inspection;

        if (start->stopped || !is_of_last_start(inspection, start, history))
                return;

        result->drift = TAKE(inspection->report);
        result->drift_usec = inspection->time_usec;
        FOREACH_FINDING(f, &result->drift)
                if (f->status == STATUS_FAIL)
                        strv_add_unique(&keys, f->directive);

        _cleanup_free_ char *list = strv_join(&keys, "=, ");
        if (keys.n > 0)
                result_note(result, NOTE_DRIFT,
                            "has drifted: its running processes fail %s=. Run \"" PROGRAM_NAME
                            "%s inspect %s\".",
                            list, scope_option(scope), result->unit);
}
