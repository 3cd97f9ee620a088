/* SPDX-License-Identifier: MIT */
#pragma once

#include "deciding-rule.h"

/* One setting gives back the whole of something that another takes away. */
typedef struct Hollow {
        const Directive *directive;
        unsigned lost; /* The bits of level_of() that no longer hold. */
        const Directive *by;
        const char *item; /* of that one, or NULL if its items do it together */
        const char *what; /* is given back */
        const char *path; /* or NULL if that is no path */
} Hollow;

/* The strings are the Sandbox's, or constants. */
typedef struct Hollows {
        Hollow *items;
        size_t n;
} Hollows;

void hollows_find(const Sandbox *s, const RuleIndex *rules, Hollows *ret);
void hollows_done(Hollows *hollows);
