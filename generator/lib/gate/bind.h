/* SPDX-License-Identifier: MIT */

/* How the probe and its plan are reached from inside a sandbox. */

#pragma once

#include "generator/lib/model/sandbox.h"

typedef struct Bind {
        char *path;
        bool needed;
} Bind;

typedef enum BindOf {
        BIND_OF_PROBE,
        BIND_OF_PLAN,
} BindOf;

/* A mount changes the service's sandbox, so this asks for one only if the unit hides the file. The path may
 * have specifiers. With unreadable, the service's user may not be able to reach the file where it is. */
void bind_choose(const Sandbox *s, BindOf what, const char *path, bool unreadable, Bind *ret);
void bind_done(Bind *bind);

/* Adds the BindReadOnlyPaths= line for a bind, if it needs one. */
void bind_add_line(const Bind *bind, const char *path, Buffer *drop_in);
