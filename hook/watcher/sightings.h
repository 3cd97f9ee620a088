/* SPDX-License-Identifier: MIT */

/* Holds a cause back until it is known whether the process could do without. */

#pragma once

#include "keep.h"
#include "settings.h"

/* What the watcher adds to the cause with the same index in the Watch's diagnosis. A cause whose count is 0
 * has been passed on, and has not come again. */
typedef struct Held {
        char *event; /* or NULL */
        bool by_newcomer;
        uint64_t due_msec; /* 0 once it has been passed on */
        Harm harm;
        Need need; /* when it was passed on */
} Held;

typedef struct Sightings {
        Watch *watch;
        StartSettings *start;
        KeptDenials *kept;
        KeptNews *news;

        Held *held;
        size_t n_held;
} Sightings;

void sightings_done(Sightings *s);

void sightings_add_event(Sightings *s, const Event *e, uint64_t main_pid);

/* The service has failed, with the causes since that time. The diagnosis may have new ones, of its start. */
void sightings_add_failure(Sightings *s, uint64_t since_usec);

/* Passes on the causes that are needed, or have waited long enough. Returns whether any is still held. */
bool sightings_pass_on(Sightings *s, bool all);

/* The processes of the last run are gone, and their settings are about to go. */
void sightings_end_run(Sightings *s);
