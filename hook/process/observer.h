/* SPDX-License-Identifier: MIT */

/* Evidence about another process, for "inspect". */

#pragma once

#include "filters.h"
#include "generator/lib/model/sandbox.h"
#include "peers.h"
#include "permissions.h"

/* The process notices nothing of this, unless read_filters is set. */
typedef struct Observer {
        Evidence evidence;

        /* Set by the caller. */
        const HeldProcess *process;
        const HeldProcess *manager;
        const Sandbox *sandbox;  /* NULL for the manager itself */
        const char *unit_cgroup; /* NULL likewise */
        uint64_t start_usec;     /* when it got its sandbox, by CLOCK_BOOTTIME */
        bool has_own_root;       /* It has changed its root, so the unit's paths do not apply. */
        bool read_filters;
        Peers *peers; /* NULL leaves ASK_PEERS unanswered. */

        bool has_own_users;

        /* Filled when first needed. */
        RootWalk walk;
        Accessor accessor;
        int walk_error;
        Filters filters;
        int filters_error;
} Observer;

void observer_init(Observer *o);
void observer_done(Observer *o);

/* Makes it read the mounts and paths anew. */
void observer_forget_paths(Observer *o);
