/* SPDX-License-Identifier: MIT */

/* Tells whether a process that a filter killed was the unit's. The audit's record names no cgroup. */

#pragma once

#include "kernel-log.h"
#include "run-log.h"

typedef enum Ownership {
        OWNED_BY_OTHER,
        OWNED_PERHAPS, /* The unit was running, and as a user that fits. */
        OWNED_LIKELY,  /* One of its commands then failed. */
        OWNED_SURELY,
} Ownership;

/* Goes by the unit's own records alone. */
Ownership kill_ownership(const RunLog *run, const KernelRecord *record);

/* What an entry from about the same time says: OWNED_PERHAPS if nothing. */
Ownership kill_ownership_by_entry(const RunLog *run, const KernelRecord *record, const LogEntry *e);

/* Both, with the entries that the journal has. */
Ownership kill_find_ownership(const RunLog *run, const KernelRecord *record);

/* Whether it is the end of a command that got SIGSYS, or of a shell whose child did. */
bool end_shows_sigsys(const End *end);
