/* SPDX-License-Identifier: MIT */

/* What a program needs to report an error and end. None of it allocates. */

#pragma once

#include <syslog.h>

typedef enum ExitStatus {
        EXIT_NO_FAIL = 0,
        EXIT_FAIL = 1,
        EXIT_CANNOT_CHECK = 2,
} ExitStatus;

/* Where a program's own errors go. The default is standard error. */
typedef void (*LogTarget)(int priority, const char *text);
void log_set_target(LogTarget target);

void log_text(int priority, const char *text);
