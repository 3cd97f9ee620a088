/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/unit/unread-files.h"
#include "hook/files/subject.h"
#include "socket-units.h"

typedef struct StaticCheck {
        unsigned version;      /* of systemd, or 0 for the newest that we know */
        const DirIndex *index; /* where to look for files that systemd does not read, or NULL */
        const UnitTree *tree;  /* where to look for its socket units, or NULL */
        SocketIndex *sockets;  /* of that tree */
        bool forecast;         /* Judge as the gate would, rather than as for a repository. */
        const UnitTree
                *machine; /* For a forecast, the units of this machine, or NULL to go by the text alone. */
} StaticCheck;

/* The findings that need neither a manager nor a sandbox, with the unit's requirements and waivers applied.
 */
void static_check_service(const Subject *subject, const StaticCheck *how, Report *report);

/* Whether the unit asks for isolation, and not just for a user or a limit. */
bool subject_declares_sandbox(const Subject *subject);
