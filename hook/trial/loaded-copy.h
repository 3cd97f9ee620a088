/* SPDX-License-Identifier: MIT */

/* A copy of a service's sandbox settings that the manager loads, to show what it makes of them. */

#pragma once

#include "hook/files/subject.h"
#include "hook/manager/loaded-unit.h"
#include "hook/manager/session.h"
#include "probe/plan/plan.h"

/* It has the sandbox exactly as written, and so is never started. What is started is a Trial, which is made
 * from it. */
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
