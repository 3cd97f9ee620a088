/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/unit/scope.h"
#include "generator/lib/unit/unit-file.h"

/* How a file of ours is reached from inside a sandbox. */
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
void bind_choose(const UnitText *text, Scope scope, BindOf what, const char *path, bool unreadable,
                 Bind *ret);
void bind_done(Bind *bind);

/* Adds the BindReadOnlyPaths= line for a bind, if it needs one. */
void bind_add_line(const Bind *bind, const char *path, Buffer *drop_in);

bool unit_text_has_image_root(const UnitText *text);
