/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/model/sandbox.h"

/* One setting gives back the whole of something that another takes away. */
typedef struct Hollow {
        const Directive *directive;
        unsigned lost; /* The bits of level_of() that no longer hold. */
        const Directive *by;
        const char *item; /* of that one */
        const char *path; /* what is given back, or NULL if it is no path */
} Hollow;

/* The strings are the Sandbox's, or constants. */
typedef struct Hollows {
        Hollow *items;
        size_t n;
} Hollows;

void hollows_find(const Sandbox *s, Hollows *ret);
void hollows_done(Hollows *hollows);
