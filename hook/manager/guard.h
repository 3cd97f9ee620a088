/* SPDX-License-Identifier: MIT */

/* A transient unit that runs a command once we are gone, however that comes about. */

#pragma once

#include "session.h"

typedef struct Guard {
        const char *name;
        const char *description;
        const char *subject; /* a unit, which the manager keeps loaded meanwhile */
        const Strv *command;
} Guard;

/* Returns a socket, once the guard runs. The command is run when that is closed or shut down, or when the
 * guard is stopped or killed. This says why it failed, except for -EEXIST if the name is taken. */
int guard_start(const Session *session, const Guard *guard);
