/* SPDX-License-Identifier: MIT */

/* A connection to the manager, for the verbs that change something or need its search path. */

#pragma once

#include "generator/lib/unit/unit-tree.h"
#include "generator/lib/unit/unread-files.h"
#include "unit-state.h"

typedef struct Session {
        Scope scope;
        sd_bus *bus;
        UnitTree tree;  /* in the manager's own search path */
        DirIndex index; /* of the same, as it was before any reload */
} Session;

/* Or a negative errno. Unlike the functions below, this does not say why it failed. */
int session_manager_pid(const Session *session);

int session_open(Scope scope, Session *ret);
void session_done(Session *session);

/* Reloads the manager, and scans the tree anew. */
int session_reload(Session *session);

/* These do not wait for the job. */
int session_start_unit(const Session *session, const char *unit);
int session_stop_unit(const Session *session, const char *unit, bool replace_job);
int session_reset_failed_unit(const Session *session, const char *unit);

/* As unit_state_fetch(). */
int session_unit_state(const Session *session, const char *unit, UnitProperty wanted, UnitState *state);

typedef enum Activity {
        ACTIVITY_STOPPED,
        ACTIVITY_UP,
        ACTIVITY_CHANGING, /* It has a job, or is between the two. */
} Activity;

/* An Activity, or a negative errno. */
int session_unit_activity(const Session *session, const char *name);

int session_list_running_services(const Session *session, Strv *ret);

/* The units that stop with this one, and those that start it on demand. */
int session_list_dependents(const Session *session, const char *unit, Strv *ret);

typedef enum JobState {
        JOB_PENDING,
        JOB_DONE,
        JOB_FAILED,
} JobState;

/* How the first job of a unit ends. The watch must not move, and the name must outlast it. */
typedef struct JobWatch {
        const char *unit;
        JobState state;
        sd_bus_slot *slot;
} JobWatch;

int session_watch_job(const Session *session, const char *unit, JobWatch *watch);
void job_watch_done(JobWatch *watch);

/* Waits a fraction of a second for news from the manager or input on other_fd, and updates the watches. */
int session_wait(const Session *session, int other_fd);
