/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/cli/subject.h"
#include "hook/manager/loaded-unit.h"
#include "leftovers.h"
#include "probe/plan/plan.h"
#include "temporary-unit.h"

/* A unit is copied twice. The model has its sandbox as written, and is only ever loaded: it shows what
 * systemd makes of the settings. A stand-in is started, and so has all that could touch the real service
 * taken out or replaced. */
typedef struct Model {
        const Session *session;
        const Subject *subject;
        char *settings; /* The lines of [Service] that shape the sandbox. */
        LoadedUnit loaded;
        Plan plan;
} Model;

/* Says why it failed. */
int model_load(const Session *session, const Subject *subject, Model *ret);
void model_done(Model *model);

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

/* These say why they failed. */
int stand_in_prepare(Model *model, StandInFor purpose, StandIn *ret);
int stand_in_start(StandIn *stand_in);

/* Stops it, and removes all that was made for it. */
void stand_in_done(StandIn *stand_in);

/* Notes a path that systemd may create as a mount point, as the service sees it. */
void stand_in_expect_mount_point(StandIn *stand_in, const char *path);

/* Adds the subject's lines of [Service] that have one of these space-separated keys. */
void stand_in_add_lines(StandIn *stand_in, const char *keys);

/* Adds "KEY=A:B:C", quoted so that systemd reads back these very strings. */
void stand_in_add_tuple(StandIn *stand_in, const char *key, const char *const *fields);
