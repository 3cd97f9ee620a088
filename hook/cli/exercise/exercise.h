/* SPDX-License-Identifier: MIT */

/* One round: perhaps a restart, then COMMAND or a stretch of time, while the service is watched. */

#pragma once

#include "child.h"
#include "hook/manager/follower.h"
#include "hook/watch/usage/usage.h"
#include "hook/watch/watch.h"
#include "symptoms.h"

typedef struct Exercise {
        Session session;
        Watch watch;
        Follower follower;
        Child command;
        unsigned seconds;  /* of --duration=, or 0 */
        Usage *usage;      /* It gets what the service uses, unless it is NULL. */
        bool tries_reload; /* After a restart and the work, a service that can is reloaded and works again.
                            */

        int error;       /* It ends all waiting, and is -EINTR after a signal. */
        bool tries_stop; /* Each round ends with another restart, to see the stop in its sandbox. */
        unsigned n_restarts;
        uint64_t longest_command_msec;
        uint64_t command_msec_max; /* after which COMMAND is ended, or 0 */

        /* Of this round: */
        Symptoms symptoms;
        bool ran; /* The service had a process. */
        bool saw_start;
        bool saw_reload; /* one of our own, after work that went well */
        bool has_bound;  /* It has bound a socket. */
} Exercise;

/* Reads the unit into the watch, as the manager has loaded it. */
int exercise_load_unit(Exercise *e, const char *id);

/* Reloads if its files have changed. A trial would do so, and their effect would be taken for the trial's.
 */
int exercise_load_changes(Exercise *e, const char *id);

/* Leaves what was denied in the watch's diagnosis, and says why it failed. A signal is no failure. */
int exercise_as_it_runs(Exercise *e);
int exercise_command_alone(Exercise *e);
void exercise_done(Exercise *e);

/* Whether it has a process, or is about to. */
bool exercise_service_is_live(const Exercise *e);

/* Takes what has happened, after a short wait. False if there must be no more waiting. */
bool exercise_step(Exercise *e);
void exercise_await_quiet(Exercise *e, bool is_starting);

/* As from now_msec(): the end of --duration= if that began now. */
uint64_t exercise_deadline(const Exercise *e);

/* It is asked at each step, with a number of its own that begins as 0. */
typedef bool (*GivesUp)(const Exercise *e, uint64_t *state);
void exercise_run_command(Exercise *e, uint64_t deadline, GivesUp gives_up);

/* A round begins with the first of these, and ends with the other two. */
int exercise_begin(Exercise *e);
int exercise_gather(Exercise *e);
void exercise_note_failures(Exercise *e, const char *of_service);
