/* SPDX-License-Identifier: MIT */

/* The rules that tell whether an event was the sandbox's doing, and which line did it. */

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

/* Adds nothing unless the same act would have worked without the sandbox. An act that two directives deny
 * gives two denials. */
void blame_event(const Blame *b, const Event *e, Denials *denials);
