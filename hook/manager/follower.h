/* SPDX-License-Identifier: MIT */

/* Follows a service by the manager's signals, which show even a failure that Restart= undoes at once. */

#pragma once

#include "session.h"

/* session_wait() keeps it up to date. It must not move, and the name must outlast it. */
typedef struct Follower {
        const char *unit;
        char *type;
        UnitState state;
        bool can_reload, has_reloaded;
        char *reload_result;

        /* The first since follower_restart(), in words that follow "the service". Or NULL. */
        char *failure;
        char *job_failure;

        /* Of follower_restart(): */
        char *job;               /* NULL once it is over */
        bool awaits_run;         /* The new run has not begun. */
        uint64_t restarted_usec; /* when it did, on CLOCK_MONOTONIC */
        char *stop_failure;      /* that of the run before it */

        sd_bus_slot *slots[2];
} Follower;

/* These say why they failed. The last two do not wait, and a restart also resets the start limit. */
int follower_open(const Session *session, const char *unit, Follower *ret);
int follower_restart(const Session *session, Follower *f);
int follower_reload(const Session *session, Follower *f);
void follower_done(Follower *f);

static inline const char *follower_failure(const Follower *f) {
        return f->failure ?: f->job_failure;
}
