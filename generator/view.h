/* SPDX-License-Identifier: MIT */
#pragma once

#include "scope.h"
#include "unit-file.h"

/* How a file of ours is reached from inside a sandbox. */
typedef struct View {
        char *path;
        bool needs_bind;
} View;

typedef enum ViewOf {
        VIEW_OF_PROBE,
        VIEW_OF_PLAN,
} ViewOf;

/* A mount changes the service's sandbox, so this asks for one only if the unit hides the file. The path may
 * have specifiers. With unreadable, the service's user may not be able to reach the file where it is. */
void view_choose(const UnitText *text, Scope scope, ViewOf what, const char *path, bool unreadable,
                 View *ret);
void view_done(View *view);

/* Adds the BindReadOnlyPaths= line for a view, if it needs one. */
void view_add_bind(const View *view, const char *path, Buffer *drop_in);
