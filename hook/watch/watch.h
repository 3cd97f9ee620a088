/* SPDX-License-Identifier: MIT */

/* Watches one service: its events and the manager's records go into a diagnosis. */

#pragma once

#include "diagnosis.h"
#include "hook/manager/loaded-unit.h"
#include "hook/watch/records/records.h"
#include "hook/watch/tracer/tracer.h"
#include "outside.h"
#include "probe/plan/plan.h"

typedef struct Watch {
        Tracer *tracer;     /* NULL if the kernel cannot be watched, … */
        char *why_untraced; /* … and then the reason */
        Outside *outside;

        LoadedUnit unit;
        Plan plan; /* for its Sandbox and its Policy */
        char *cgroup;

        Diagnosis diagnosis;
        Records records;

        /* Gets each event too, if it is set. */
        EventHandler on_event;
        void *userdata;
        bool handler_blames; /* It adds them to the diagnosis itself, under settings of its choice. */
} Watch;

/* This needs root. It is no error that the kernel cannot be watched. */
int watch_open(Watch *ret);
void watch_done(Watch *w);

/* Begins to watch a service, running or not, or reads its settings again after a reload. The diagnosis
 * stays. This says why it failed. */
int watch_load_unit(Watch *w, sd_bus *bus, Scope scope, const char *id);

/* What the rules need to judge an event of this actor. Valid until the next call. */
Blame watch_blame(Watch *w, const Actor *actor);

/* Readable when there are events, or -1. */
int watch_fd(const Watch *w);

/* Takes the events that are there, without waiting. The second also brings the counts up to date. */
int watch_read(Watch *w);
int watch_flush(Watch *w);

/* Adds what the records of the manager and of the audit prove of the service since this time on
 * CLOCK_MONOTONIC, or of its last run for 0: a start that systemd gave up, and what no tracer has seen
 * of kills and limits. No record counts twice. A reload makes the manager forget some, so this comes first.
 * It says why it failed. */
int watch_read_records(Watch *w, sd_bus *bus, uint64_t since_usec);

/* Adds why the last start failed, if no denial is the reason: the gate's FAILs if that refused it, and then
 * this returns 1, or else an INFO on what systemd could not do. */
int watch_report_start(Watch *w, sd_bus *bus, Report *report);
