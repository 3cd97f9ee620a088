/* SPDX-License-Identifier: MIT */

/* One round: perhaps a restart, then COMMAND or a stretch of time, while the service is watched. */

#pragma once

#include "child.h"
#include "hook/manager/follower.h"
#include "hook/trial/live-trial.h"
#include "hook/watch/watch.h"
#include "search.h"

typedef struct Exercise {
        Session session;
        Watch watch;
        Follower follower;
        Child command;
        unsigned seconds; /* of --duration=, or 0 */

        int error;       /* It ends all waiting, and is -EINTR after a signal. */
        bool tries_stop; /* The first restart was denied something as it stopped, so each round has a stop.
                          */

        /* Of this round: */
        Symptoms symptoms;
        bool ran; /* The service had a process. */
        bool saw_start;
        bool has_bound; /* It has bound a socket. */

} Exercise;

/* These leave what was denied in the watch's diagnosis, and say why they failed. A signal is no failure. */
int exercise_as_it_runs(Exercise *e);
int exercise_after_restart(Exercise *e, const LiveTrial *trial, bool is_first);
void exercise_done(Exercise *e);

/* Waits until a service that was just started has come up, or failed. */
void exercise_await_startup(Exercise *e);

/* Whether it has a process, or is about to. */
bool exercise_service_is_live(const Exercise *e);
