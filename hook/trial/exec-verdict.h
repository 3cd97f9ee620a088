/* SPDX-License-Identifier: MIT */

/* Whether the end of a command shows that its sandbox has broken it. */

#pragma once

#include "generator/lib/finding/report.h"

/* How one command of ExecStart= has ended, or the daemon that it forked. */
typedef struct CommandEnd {
        int code; /* CLD_EXITED or its like, or 0 if it has not ended */
        int status;
        bool may_fail;          /* It has the prefix "-". */
        bool failed_unit;       /* systemd took the end for a failure. */
        bool was_skipped;       /* systemd found no program to execute, and made that exit status 0. */
        bool was_maybe_skipped; /* It could not have told us so. */
        bool is_optional;       /* The host lacks the program too. */
} CommandEnd;

/* Unless that is a PASS, gives the words for the report. */
Status command_end_judge(const CommandEnd *end, char **ret_seen);
