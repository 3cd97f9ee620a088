/* SPDX-License-Identifier: MIT */

/* What the manager and the journal have of a service's commands since some time. */

#pragma once

#include "hook/journal/log-entry.h"
#include "hook/manager/last-run.h"
#include "hook/manager/loaded-unit.h"
#include "hook/watch/event.h"

/* Records of one event reach the journal within this time of each other. */
#define SAME_EVENT_USEC UINT64_C(2000000)

/* How a command ended, if not well. Three records may each give a part: the manager's properties, its
 * message, and that of its child which gave up. */
typedef struct End {
        char *invocation;
        uint64_t usec;                /* CLOCK_MONOTONIC, as all times here */
        int code, status;             /* as in siginfo_t. Both are 0 if only the child's message is left. */
        uint32_t pid;                 /* or 0 */
        int error;                    /* from the child's message, or 0 */
        bool is_of_mounts;            /* That message says so. */
        const LoadedCommand *command; /* or NULL */
} End;

typedef struct RunLog {
        const LoadedUnit *unit;
        LastRun last;
        uint64_t since_usec;

        Actor actor; /* as the unit's settings make it. A dynamic user that is gone has the UID -1. */
        char *home;  /* or NULL */

        End *ends;
        size_t n_ends;
        uint64_t oom_usec; /* The manager last noticed the OOM killer, or 0. */
} RunLog;

#define FOREACH_END(end, run) FOREACH_ARRAY(end, (run)->ends, (run)->n_ends)

/* Since 0 is since the last run began. Nothing from before the floor is read. */
int run_log_read(sd_bus *bus, const LoadedUnit *unit, const Sandbox *s, uint64_t since_usec,
                 uint64_t floor_usec, RunLog *ret);
void run_log_done(RunLog *run);

/* The two steps that follow the manager's answer. Entries come in the journal's order, and from anybody. */
void run_log_add_commands(RunLog *run);
void run_log_add_entry(RunLog *run, const LogEntry *e);

/* Whether a process of the unit logged the entry, as far as journald could tell. */
bool run_log_is_sender(const RunLog *run, const LogEntry *e);
