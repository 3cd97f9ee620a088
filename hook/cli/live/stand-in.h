/* SPDX-License-Identifier: MIT */
#pragma once

#include "leftovers.h"
#include "model.h"
#include "temporary-unit.h"

typedef enum StandInFor {
        STAND_IN_FOR_PROBE,
        STAND_IN_FOR_APPLICATION,
} StandInFor;

typedef struct StandIn {
        const Model *model;
        TemporaryUnit unit;
        Buffer text; /* It ends in [Service], and lacks only the type and the command. */
        bool secret;
        Leftovers leftovers;
        Strv idle_slices; /* Those that the start will bring up, innermost first. */
        int original_activity;
} StandIn;

/* Adds the subject's lines of [Service] that have one of these space-separated keys. */
void stand_in_add_lines(StandIn *stand_in, const char *keys);

/* Adds "KEY=A:B:C", quoted so that systemd reads back these very strings. */
void stand_in_add_tuple(StandIn *stand_in, const char *key, const char *const *fields);
