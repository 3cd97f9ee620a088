/* SPDX-License-Identifier: MIT */

/* Evidence about the process that asks. */

#pragma once

#include "generator/lib/model/sandbox.h"
#include "probe/evidence/evidence.h"

/* It needs calls_load_filter() first. */
typedef struct Self {
        Evidence evidence;
        const Sandbox *sandbox;
        const char *original; /* If the process is in a copy of a unit, that unit. Otherwise NULL. */
        bool thorough;        /* Try every denied call, although each kill writes an audit record. */
        /* As it was at the start: trying calls changes no_new_privs, the seccomp mode and the umask. */
        Answer at_start[ASK_EFFECTIVE_SET + 1];
} Self;

void self_init(Self *self, const Sandbox *s, bool thorough);
