/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/model/mount-rules.h"

/* One setting gives back the whole of something that another takes away. */
typedef struct Cancellation {
        const Directive *directive;
        unsigned lost; /* The bits of level_of() that no longer hold. */
        const Directive *by;
        const char *item; /* of that one, or NULL if its items do it together */
        const char *what; /* is given back */
        const char *path; /* or NULL if that is no path */
} Cancellation;

/* The strings are the Sandbox's, or constants. */
typedef struct Cancellations {
        Cancellation *items;
        size_t n;
} Cancellations;

void cancellations_find(const Sandbox *s, const MountRules *rules, Cancellations *ret);
void cancellations_done(Cancellations *cancellations);
