/* SPDX-License-Identifier: MIT */

/* Derives a unit's verdict and exit status from its report, error and notes. */

#include <stdio.h>

#include "generator/lib/basic/escape.h"
#include "progress.h"
#include "result.h"

const NoteInfo notes[_NOTE_MAX] = {
        [NOTE_REFUSED] = { .name = "refused", .is_failure = true, .is_outage = true },
        [NOTE_MAYBE_REFUSED] = { .name = "maybe-refused", .is_failure = true },
        [NOTE_SETUP_FAILED] = { .name = "setup-failed", .is_failure = true, .is_outage = true },
        [NOTE_WOULD_BE_REFUSED] = { .name = "would-be-refused", .is_failure = true },
        [NOTE_OPT_IN_LOST] = { .name = "opt-in-lost", .is_failure = true },
        [NOTE_OPT_IN_UNREAD] = { .name = "opt-in-unread" },
        [NOTE_DRIFT] = { .name = "drift", .is_failure = true },
        [NOTE_DENIED] = { .name = "denied", .is_failure = true, .is_outage = true },
        [NOTE_DENIALS_UNKNOWN] = { .name = "denials-unknown", .is_unknown = true },
        [NOTE_FAILED] = { .name = "failed", .is_failure = true, .is_outage = true },
        [NOTE_RESTARTING] = { .name = "restarting", .is_failure = true, .is_outage = true },
        [NOTE_NO_VERDICT] = { .name = "no-verdict" },
        [NOTE_CHANGED] = { .name = "changed" },
        [NOTE_WEAKENED] = { .name = "weakened" },
        [NOTE_WAIVER_OVERDUE] = { .name = "waiver-overdue" },
        [NOTE_DENIAL_HANDLED] = { .name = "denial-handled" },
        [NOTE_NOT_WATCHED] = { .name = "not-watched" },
};

static char *last_error;

void result_log_target(int priority, const char *text) {
        progress_clear();
        (void) fflush(stdout);
        fprintf(stderr, "%s\n", text);

        if (priority <= LOG_ERR)
                replace_string(&last_error, xstrdup(text));
}

void result_take_error(Result *result) {
        replace_string(&result->error, TAKE(last_error) ?: xstrdup("Interrupted."));
}

Result *results_add(Results *results, const char *unit) {
        ARRAY_APPEND(results->items, results->n, (Result){ .unit = xstrdup(unit) });
        return results->items + results->n - 1;
}

void results_done(Results *results) {
        FOREACH_RESULT(result, results) {
                free(result->unit);
                free(result->path);
                free(result->error);
                free(result->command);
                free(result->problem);
                free(result->drop_in);
                free(result->suggested);
                report_done(&result->report);
                report_done(&result->drift);
                free(result->denied.watcher);
                report_done(&result->denied.report);
                FOREACH_ELEMENT(text, result->notes)
                        free(*text);
        }
        waiver_list_done(&results->waivers);
        free(TAKE(*results).items);
}

size_t result_count(const Result *result, Status status) {
        return MAX(report_count(&result->report, status), result->logged_counts[status]);
}

bool result_knows_count(const Result *result, Status status) {
        return result->reported && (!result->report_is_lost || status == STATUS_FAIL);
}

void result_note(Result *result, Note note, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *text = xvformat(format, ap);
        va_end(ap);
        replace_string(&result->notes[note], escape_unprintable(text));
}

static ExitStatus verdict_of(const Result *result) {
        if (result->error)
                return EXIT_CANNOT_CHECK;
        return MAX(report_exit_status(&result->report),
                   result_count(result, STATUS_FAIL) > 0 ? EXIT_FAIL : EXIT_NO_FAIL);
}

const char *result_verdict(const Result *result) {
        static const char *const names[] = {
                [EXIT_NO_FAIL] = "PASS", [EXIT_FAIL] = "FAIL", [EXIT_CANNOT_CHECK] = "ERROR"
        };

        return result->error || result->reported ? names[verdict_of(result)] : NULL;
}

bool result_has_outage(const Result *result) {
        FOREACH_NOTE(note, result)
                if (notes[note].is_outage)
                        return true;
        return false;
}

ExitStatus result_exit_status(const Result *result) {
        ExitStatus status = verdict_of(result);

        if (result_has_outage(result))
                return EXIT_FAIL;

        FOREACH_NOTE(note, result) {
                if (notes[note].is_failure)
                        status = MAX(status, EXIT_FAIL);
                if (notes[note].is_unknown)
                        status = EXIT_CANNOT_CHECK;
        }
        return MAX(status, result->problem ? EXIT_FAIL : EXIT_NO_FAIL);
}

ExitStatus results_exit_status(const Results *results) {
        ExitStatus worst = EXIT_NO_FAIL;

        FOREACH_RESULT(result, results)
                worst = MAX(worst, result_exit_status(result));
        return worst;
}

static int compare_badness(const void *p, const void *q) {
        const Result *a = p, *b = q;

        return CMP(result_count(b, STATUS_FAIL), result_count(a, STATUS_FAIL))  ?:
                CMP(result_exit_status(b), result_exit_status(a))               ?:
                CMP(result_count(b, STATUS_WARN), result_count(a, STATUS_WARN)) ?:
                                                                                  strcmp(a->unit, b->unit);
}

void results_sort_worst_first(Results *results) {
        array_sort(results->items, results->n, sizeof(Result), compare_badness);
}
