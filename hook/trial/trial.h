/* SPDX-License-Identifier: MIT */
#pragma once

#include "leftovers.h"
#include "loaded-copy.h"
#include "temporary-unit.h"

typedef enum TrialFor {
        TRIAL_FOR_PROBE,
        TRIAL_FOR_APPLICATION,
} TrialFor;

typedef struct Trial {
        const LoadedCopy *copy;
        TemporaryUnit unit;
        Buffer text; /* It ends in [Service], and lacks only the type and the command. */
        bool secret;
        Leftovers leftovers;
        Strv idle_slices; /* Those that the start will bring up, innermost first. */
        int original_activity;
} Trial;

/* Adds the subject's lines of [Service] that have one of these space-separated keys. */
void trial_add_lines(Trial *trial, const char *keys);

/* Adds "KEY=A:B:C", quoted so that systemd reads back these very strings. */
void trial_add_tuple(Trial *trial, const char *key, const char *const *fields);
