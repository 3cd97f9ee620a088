/* SPDX-License-Identifier: MIT */

/* Finds the settings that cancel another. */

#pragma once

#include "generator/lib/model/mount-rules.h"

/* A setting that cancels another, such as ReadWritePaths=/usr under ProtectSystem=yes. */
typedef struct Cancellation {
        const Directive *directive; /* the one that is cancelled */
        unsigned lost;              /* The bits of level_of() that no longer hold. */
        const Directive *by;
        const char *item; /* the item that does it, or NULL if several do it together */
        const char *what; /* For the message: "every port". */
        const char *path; /* the directory that is open again, or NULL */
} Cancellation;

/* The strings are the Sandbox's, or constants. */
typedef struct Cancellations {
        Cancellation *items;
        size_t n;
} Cancellations;

void cancellations_find(const Sandbox *s, const MountRules *rules, Cancellations *ret);
void cancellations_done(Cancellations *cancellations);
