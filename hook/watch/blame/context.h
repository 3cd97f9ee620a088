/* SPDX-License-Identifier: MIT */

/* What each rule of blame is given. */

#pragma once

#include "denial.h"
#include "generator/lib/model/mount-rules.h"
#include "hook/watch/event.h"
#include "probe/evidence/evidence.h"

typedef struct Blame {
        const char *unit;
        const Sandbox *sandbox;
        /* Answers for the event's process as if it had no sandbox: the same user, among the host's files. */
        Evidence *outside;
} Blame;
