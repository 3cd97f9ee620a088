/* SPDX-License-Identifier: MIT */

/* Tries drop-ins on a real service. A guard puts everything back afterwards, even if we are killed. */

#pragma once

#include "hook/manager/session.h"

typedef struct LiveTrial {
        Session *session;
        const char *id; /* It must outlast the trial. */
        char *guard;
        int guard_fd;
        char *drop_in; /* its path, once it is written */

        /* Those that ran at the beginning, of the service and the units that its failure takes down. */
        Strv running;
} LiveTrial;

/* These say why they failed. Only one trial of a service can be under way. */
int live_trial_begin(Session *session, const char *id, LiveTrial *ret);

/* Makes this the text of a drop-in that sorts last, and reloads the manager. It restarts nothing. */
int live_trial_load(LiveTrial *t, const char *text);

/* Has the guard put everything back, and waits for that. A signal ends only the waiting, with -EINTR. */
int live_trial_end(LiveTrial *t);
void live_trial_done(LiveTrial *t);

/* A name that ends in this one, and sorts after all the service's drop-ins but the gate and the opt-in. */
char *drop_in_name_sorting_last(const UnitTree *tree, const char *id, const char *name);
