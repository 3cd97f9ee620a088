/* SPDX-License-Identifier: MIT */

/* Holds the function that log messages go to. */

#include <stdio.h>

#include "log-target.h"

static LogTarget log_target;

void log_set_target(LogTarget target) {
        log_target = target;
}

void log_text(int priority, const char *text) {
        if (log_target)
                log_target(priority, text);
        else
                fprintf(stderr, "%s\n", text);
}
