/* SPDX-License-Identifier: MIT */

/* The changes in the file system that wake the monitor. */

#pragma once

#include "generator/lib/unit/scope.h"

typedef enum Event {
        EVENT_UNIT_FILES = 1 << 0,
        EVENT_RELOAD = 1 << 1,
        EVENT_PLAN_WRITTEN = 1 << 2,
        EVENT_PLAN_LOST = 1 << 3,
        EVENT_UNIT_STARTED = 1 << 4,
        EVENT_PLANNED_UNIT_STOPPED = 1 << 5,
        EVENT_UPGRADE = 1 << 6,
} Event;

/* One inotify instance for all that the monitor reacts to. */
typedef struct Events {
        Scope scope;
        int fd;
        struct Watch *watches;
        size_t n_watches;
} Events;

int events_open(Scope scope, Events *ret);
void events_done(Events *events);

/* Watches the directories that exist now. Call it before reading them. */
void events_watch(Events *events);

/* Returns a mask of Event, which is 0 when the time is up or a child has ended. -1 waits for ever. */
int events_wait(Events *events, int timeout_msec);
