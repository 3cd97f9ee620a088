/* SPDX-License-Identifier: MIT */

/* The watched service from run to run: its settings, its denials and its record. */

#pragma once

#include "sightings.h"
#include "store.h"

/* One invocation of the service. */
typedef struct Run {
        char *id;
        bool is_over;
        bool start_was_seen;
        bool was_up;
        uint64_t start_usec;   /* CLOCK_MONOTONIC */
        uint64_t good_at_msec; /* or 0 */
} Run;

typedef struct Service {
        const char *id;
        const UnitState *state; /* The caller keeps it up to date. */
        int error;              /* It has been logged, and the watcher has to end. */

        Watch watch;
        StartSettings start;
        Sightings sightings;
        Store store;
        Run run;

        uint64_t main_pid;
        SubState sub_state;
        bool may_have_changed;
        uint64_t n_lost; /* as the tracer counts them, when it was last reported */

        /* Not before these times: */
        uint64_t load_msec, records_msec, loss_report_msec;
} Service;

/* The Service must not move. This says why it failed, which is -EOPNOTSUPP if the kernel cannot be watched.
 */
int service_open(Service *s, const char *id, const UnitState *state);
void service_done(Service *s);

/* Begins to watch, once the state is known. */
void service_join(Service *s);

void service_follow_state(Service *s);
void service_reload_settings(Service *s);
void service_read_events(Service *s, bool all);

/* Logs and writes what is due, and returns whether anything has to wait. */
bool service_catch_up(Service *s);

/* The same for everything, at the watcher's stop. */
void service_leave(Service *s);
