/* SPDX-License-Identifier: MIT */

/* Reports each cause, and says what the diagnosis proves and what it does not. */

#include <inttypes.h>

#include "conclusion.h"
#include "generator/lib/policy/opt-in.h"
#include "hook/watch/fix/fix.h"

void report_remark(Report *report, Status status, Code code, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        report_addv(
                report,
                &(Finding){ .status = status, .code = code, .name = "diagnose", .directive = KEY_OPT_IN },
                format, ap);
        va_end(ap);
}

#define warn_unseen(report, ...) report_remark(report, STATUS_WARN, CODE_NOT_ALL_SEEN, __VA_ARGS__)

/* Returns whether a denial would have been seen. */
static bool report_gaps(const Circumstances *c, const char *unfinished, Report *report) {
        const size_t n_before = report->n_findings;

        if (c->why_untraced)
                warn_unseen(report, "only the records of the manager and the audit were read. %s",
                            c->why_untraced);
        if (c->blind_to)
                warn_unseen(report, "this kernel does not show %s", c->blind_to);
        if (!c->ran && !c->with_restart)
                warn_unseen(report,
                            "the service was not running, so only the records of its last run were read. "
                            "--restart would show more");
        else if (!c->ran)
                warn_unseen(report, "the service did not run: its start was skipped, or did not begin");
        if (c->lost > 0)
                warn_unseen(report, "%" PRIu64 " events were lost, because they came too fast", c->lost);
        if (c->left_out > 0)
                warn_unseen(report, "%" PRIu64 " denials were left out, because there are too many causes",
                            c->left_out);
        if (c->interrupted)
                warn_unseen(report, "the watch was interrupted");
        else if (unfinished)
                warn_unseen(report, "%s had not finished when the watch ended", unfinished);

        return report->n_findings == n_before;
}

static void report_trial(const NeedSearch *s, const Circumstances *c, Result *result) {
        const Symptoms *last = s->rounds + (s->has_goal ? s->goal : s->n_rounds - 1);
        Report *report = &result->report;

        result->proved = result->suggested && need_search_found_cure(s) && !c->interrupted;
        if (result->proved)
                report_remark(report, STATUS_PASS, CODE_NONE,
                              "the fix is proved: in a trial with it, nothing failed%s",
                              c->why_trial_ended ? ". Not each of its lines was shown to be needed" : "");
        else if (c->why_trial_ended || !result->suggested)
                report_remark(report, STATUS_WARN, CODE_FIX_NOT_PROVED, "the fix is not proved: %s",
                              c->why_trial_ended ?: "no drop-in allows what was denied");
        else if (last->unfinished && !last->failure)
                report_remark(report, STATUS_WARN, CODE_FIX_NOT_PROVED,
                              "the fix is not proved: %s had not finished when its trial ended",
                              last->unfinished);
        else
                report_remark(report, STATUS_WARN, CODE_FIX_NOT_PROVED,
                              "the fix is not proved: with all that could be allowed, %s",
                              last->failure ?: "a process still failed with a denial");
}

static void report_innocence(const NeedSearch *s, const Circumstances *c, bool saw_all, Report *report) {
        const char *failure = s->rounds->failure;
        bool is_in_doubt = !saw_all || c->why_trial_ended;

        FOREACH_SUSPECT(suspect, s)
                is_in_doubt = is_in_doubt || suspect->cause.need == NEED_POSSIBLE;

        if (failure && is_in_doubt)
                report_remark(report, STATUS_INFO, CODE_NONE,
                              "%s, and no denial that was seen explains it%s%s", failure,
                              c->why_trial_ended ? ": " : "", c->why_trial_ended ?: "");
        else if (failure)
                report_remark(report, STATUS_INFO, CODE_NOT_THE_SANDBOX,
                              "the sandbox is not the cause: %s%s%s", failure,
                              s->n_rounds > 1 ? ", and allowing what was denied changed nothing" :
                                                ", and no denial explains it",
                              c->saw_start ?
                                      "" :
                                      ". Its start was not watched, and --restart would show that too");
        else if (saw_all)
                report_remark(report, STATUS_PASS, CODE_NONE,
                              "the sandbox denied nothing that the service needed while it was watched");
}

/* No process failed, so only the time ties these denials to the failure. */
static void report_doubt(const NeedSearch *s, Report *report) {
        size_t n = 0;

        FOREACH_SUSPECT(suspect, s)
                n += cause_is_needed(&suspect->cause) && suspect->cause.need < NEED_PROCESS_FAILED;
        if (n > 1)
                report_remark(report, STATUS_WARN, CODE_FIX_NOT_PROVED,
                              "%s after %zu denials, and may not need them all allowed. --restart tells "
                              "which it does",
                              s->rounds->failure, n);
}

void conclude(NeedSearch *s, const Circumstances *c, const LoadedUnit *unit, const Sandbox *sandbox,
              Result *result) {
        _cleanup_free_ const Denial **needed = NULL;
        Report *report = &result->report;
        size_t n_needed = 0;

        need_search_conclude(s);
        FOREACH_SUSPECT(suspect, s) {
                cause_report(&suspect->cause, sandbox, report);
                if (cause_is_needed(&suspect->cause))
                        ARRAY_APPEND(needed, n_needed, &suspect->cause.denial);
        }

        bool saw_all = report_gaps(c, s->rounds->unfinished, report);

        result->lost_events = c->lost;
        if (n_needed > 0)
                result->suggested = fix_write(unit, needed, n_needed, report);

        if (n_needed > 0 && c->with_restart)
                report_trial(s, c, result);
        else if (n_needed > 0)
                report_doubt(s, report);
        else if (!c->refused)
                report_innocence(s, c, saw_all, report);

        report_sort(report);
}
