/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/gate/unread-files.h"
#include "hook/cli/subject.h"
#include "probe/finding/report.h"

typedef struct StaticCheck {
        unsigned version;      /* of systemd, or 0 for the newest that we know */
        const DirIndex *index; /* where to look for files that systemd does not read, or NULL */
        bool forecast;         /* Judge as the gate would, rather than as for a repository. */
} StaticCheck;

/* The findings that need neither a manager nor a sandbox, with the unit's requirements and waivers applied.
 */
void static_check_service(const Subject *subject, const StaticCheck *how, Report *report);

/* Whether the unit asks for isolation, and not just for a user or a limit. */
bool subject_declares_sandbox(const Subject *subject);
