/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/cli/session.h"
#include "hook/cli/subject.h"
#include "hook/manager/loaded-unit.h"
#include "probe/plan/plan.h"

/* A unit is copied twice. The model has its sandbox as written, and is only ever loaded: it shows what
 * systemd makes of the settings. A stand-in is started, and so has all that could touch the real service
 * taken out or replaced. */
typedef struct Model {
        const Session *session;
        const Subject *subject;
        char *settings; /* The lines that shape the sandbox. They end in [Service]. */
        LoadedUnit loaded;
        Plan plan;
} Model;

/* Says why it failed. */
int model_load(const Session *session, const Subject *subject, Model *ret);
void model_done(Model *model);

/* Adds one of the subject's lines, so that it means the same under a copy's name. */
void buffer_add_copied_line(Buffer *b, const Subject *subject, const Line *line);
