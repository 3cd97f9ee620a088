/* SPDX-License-Identifier: MIT */

/* A temporary unit that runs in a service's sandbox, and cannot touch the real service. */

#pragma once

#include "leftovers.h"
#include "loaded-copy.h"
#include "temporary-unit.h"

typedef enum TrialFor {
        TRIAL_FOR_PROBE,
        TRIAL_FOR_APPLICATION,
} TrialFor;

/* The service's own lines are copied as they were written, and not written from a Sandbox. A trial is to
 * show what systemd makes of them: one that our parser misreads, or a value that is newer than our table,
 * must reach systemd as it is. Only what the trial adds or changes is written from a Sandbox, after them. */
typedef struct Trial {
        const LoadedCopy *copy;
        TemporaryUnit unit;
        Buffer text; /* It ends in [Service], and lacks the type, the command and the changes. */
        Sandbox changes;
        bool secret;
        Leftovers leftovers;
        Strv idle_slices; /* Those that the start will bring up, innermost first. */
        int original_activity;
} Trial;

/* These say why they failed. */
int trial_prepare(LoadedCopy *copy, TrialFor purpose, Trial *ret);
int trial_start(Trial *trial);

/* Stops it, and removes all that was made for it. */
void trial_done(Trial *trial);

/* Adds the service's lines of [Service] that have one of these space-separated keys. */
void trial_add_lines(Trial *trial, const char *keys);

/* Notes a path that systemd may create as a mount point, as the service sees it. */
void trial_expect_mount_point(Trial *trial, const char *path);
