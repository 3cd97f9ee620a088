/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/unit/scope.h"

/* A mark says that a plan is current, so that the manager skips the unit's hook. Marks are in the
 * generator's output and link to a file of this version, so a reload or an upgrade takes them all away. */

typedef enum Lifetime {
        LIFETIME_START, /* No mark: the next start runs the hook. */
        LIFETIME_ROUND, /* until the planner runs again, which each start of this unit makes it do */
        LIFETIME_LOAD,
} Lifetime;

/* The marks of one load. Open them before asking the manager: then none can outlive its answer. */
typedef struct Marks {
        Scope scope;
        int fd; /* negative if there is no place for marks */
} Marks;

Marks marks_open(Scope scope);
void marks_close(Marks *marks);

/* Whether the manager has reloaded since marks_open(). */
bool marks_expired(const Marks *marks);

/* These also take the names of the generator's own files there. */
bool marks_have(const Marks *marks, const char *name);
void marks_remove(const Marks *marks, const char *name);

void marks_set(const Marks *marks, const char *name, Lifetime lifetime);
void marks_end_round(const Marks *marks);
