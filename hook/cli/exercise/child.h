/* SPDX-License-Identifier: MIT */

/* Runs COMMAND, with its output on our standard error. */

#pragma once

#include <sys/types.h>

#include "generator/lib/basic/strv.h"

typedef struct Child {
        char *const *argv; /* NULL if there is none */
        char **environment;
        pid_t pid;  /* 0 unless it runs */
        int status; /* of its last run, as wait() gives it */
        bool has_own_group;
} Child;

/* These say why they failed. The first keeps the environment as it is now. */
int child_init(Child *ret, char *const *argv);
int child_start(Child *c);

bool child_is_running(Child *c);

/* Ends it if it runs, and that is then no failure. */
void child_cancel(Child *c);
void child_done(Child *c);

/* Such as "exited with status 7", or NULL. */
char *child_describe_failure(const Child *c);
