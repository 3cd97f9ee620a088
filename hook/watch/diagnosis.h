/* SPDX-License-Identifier: MIT */

/* The denials of one service by their causes, and which of them it needed. */

#pragma once

#include "generator/lib/finding/report.h"
#include "hook/watch/blame/blame.h"

/* Why a cause counts as a need. A later one overrules an earlier. */
typedef enum Need {
        NEED_NONE,     /* The service went on, as far as was seen. */
        NEED_POSSIBLE, /* Something failed, and no failed call explains it. This is no FAIL. */
        NEED_COMMAND_FAILED,
        NEED_SERVICE_FAILED,
        NEED_PROCESS_FAILED,
        NEED_FATAL,
        /* A trial has the last word. */
        NEED_REFUTED,
        NEED_PROVED,
} Need;

typedef struct Cause {
        Denial denial; /* One with the worst harm of all: the first, or the one that a process failed with.
                        */
        char *process; /* its name */
        Strv other_paths; /* a few, if the fix names none of them */
        uint64_t count;
        uint64_t last_usec;
        Need need;
        bool during_command; /* It was denied while COMMAND ran. */
} Cause;

/* Its size is bounded, whatever the service does. */
typedef struct Diagnosis {
        Cause **causes; /* in the order in which they were first seen */
        size_t n_causes;
        uint64_t n_left_out;      /* denials whose cause found no room */
        struct LastDenials *last; /* of each process */
} Diagnosis;

#define FOREACH_CAUSE(cause, diagnosis) FOREACH_ARRAY(cause, (diagnosis)->causes, (diagnosis)->n_causes)

void cause_done(Cause *cause);
void diagnosis_done(Diagnosis *d);

void diagnosis_add_event(Diagnosis *d, const Blame *b, const Event *e);

/* For what no event shows. It takes the denial's contents. NULL if there is no room. */
Cause *diagnosis_add_denial(Diagnosis *d, Denial *denial, const char *process, uint64_t usec);

/* COMMAND or the service has failed. Unless a process is known to have failed with a denial since that time,
 * the causes seen since then are taken for the reason. */
void diagnosis_add_failure(Diagnosis *d, Need need, uint64_t since_usec);

static inline bool cause_is_needed(const Cause *cause) {
        return cause->need > NEED_POSSIBLE && cause->need != NEED_REFUTED;
}

/* A FAIL if it is needed, and else a WARN, or nothing if nothing failed. The line is looked up in the
 * Sandbox. */
void cause_report(const Cause *cause, const Sandbox *s, Report *report);
