/* SPDX-License-Identifier: MIT */
#pragma once

#include "probe/finding/report.h"

/* What a verb has to say about one unit. */
typedef struct Result {
        char *unit;
        char *path; /* of its main file, or NULL */
        Report report;
        bool reported;
        char *error;   /* Why it could not be checked, or NULL. */
        char *command; /* from --dry-run */

        /* From status alone: */
        const char *mode;
        bool gated;
        char *problem; /* Why the gate is not what the unit asks for, or NULL. */
        uint64_t time_usec;
        size_t logged_counts[STATUS_FAIL + 1];
} Result;

typedef struct Results {
        Result *items;
        size_t n;
} Results;

#define FOREACH_RESULT(result, results) FOREACH_ARRAY(result, (results)->items, (results)->n)

/* Valid until the next addition. */
Result *results_add(Results *results, const char *unit);
void results_done(Results *results);

/* Makes the error that was last logged the result's. */
void result_take_error(Result *result);

/* A log target that remembers errors for result_take_error(). */
void result_log_target(int priority, const char *text);

size_t result_count(const Result *result, Status status);

/* "PASS", "FAIL", "ERROR", or NULL if there is no report. */
const char *result_verdict(const Result *result);

ExitStatus result_exit_status(const Result *result);
ExitStatus results_exit_status(const Results *results);
void results_sort_worst_first(Results *results);
