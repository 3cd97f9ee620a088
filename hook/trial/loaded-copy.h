/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/files/subject.h"
#include "hook/manager/loaded-unit.h"
#include "hook/manager/session.h"
#include "probe/plan/plan.h"

/* A unit is copied twice. The model has its sandbox as written, and is only ever loaded: it shows what
 * systemd makes of the settings. A stand-in is started, and so has all that could touch the real service
 * taken out or replaced. */
typedef struct LoadedCopy {
        const Session *session;
        const Subject *subject;
        char *settings; /* The lines that shape the sandbox. They end in [Service]. */
        LoadedUnit loaded;
        Plan plan;
} LoadedCopy;

/* Says why it failed. */
int loaded_copy_make(const Session *session, const Subject *subject, LoadedCopy *ret);
void loaded_copy_done(LoadedCopy *copy);

/* Adds one of the subject's lines, so that it means the same under a copy's name. */
void buffer_add_copied_line(Buffer *b, const Subject *subject, const Line *line);
