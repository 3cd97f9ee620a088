/* SPDX-License-Identifier: MIT */

#include <stdio.h>

#include "result.h"
#include "terminal.h"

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
                report_done(&result->report);
        }
        free(TAKE(*results).items);
}

size_t result_count(const Result *result, Status status) {
        return MAX(report_count(&result->report, status), result->logged_counts[status]);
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

ExitStatus result_exit_status(const Result *result) {
        return MAX(verdict_of(result), result->problem ? EXIT_FAIL : EXIT_NO_FAIL);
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
