/* SPDX-License-Identifier: MIT */

/* What is known of a command that systemd gave up before it ran. */

#pragma once

#include "generator/lib/basic/strv.h"
#include "hook/watch/event.h"

/* A service can exit with any status, and may be able to log what systemd would. So this only says what to
 * look for: a path in a denial is always the unit's own. */
typedef struct FailedCommand {
        int status;
        int error;         /* from systemd's message, if both that and the status are on record. Or 0. */
        uid_t manager_uid; /* It builds the sandbox as this user. */
        Actor actor;       /* as it would have run */

        const char *program;           /* as the unit names it, or NULL if it is not known which */
        bool is_privileged;            /* It has the prefix "+". */
        const Strv *search_path;       /* ExecSearchPath= */
        const char *working_directory; /* NULL if any will do */
} FailedCommand;
