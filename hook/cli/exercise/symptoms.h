/* SPDX-License-Identifier: MIT */

/* What went wrong in a round, whether the sandbox was the cause or not. */

#pragma once

#include "generator/lib/basic/alloc.h"

typedef struct FailedProcess {
        char name[16];
        uint64_t usec;
} FailedProcess;

typedef struct Symptoms {
        uint64_t since_usec;    /* What came earlier belongs to the run before. */
        char *failure;          /* of the service or COMMAND, or NULL */
        const char *unfinished; /* "the command" or "the service" if the round ended before that did */
        FailedProcess *processes;
        size_t n_processes;
} Symptoms;

static inline void symptoms_done(Symptoms *s) {
        free(s->failure);
        free(TAKE(*s).processes);
}
