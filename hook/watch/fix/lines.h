/* SPDX-License-Identifier: MIT */

/* The lines that one step takes, after those of the unit and of the steps before it. */

#pragma once

#include "draft.h"
#include "steps.h"

typedef struct Progress {
        const LoadedUnit *unit;
        Buffer lines; /* so far */
        Draft draft;  /* with those */
} Progress;

/* These return "" if all is allowed already, and NULL and a sentence if no line can do it. */
char *lines_for_step(Progress *p, const Step *step, char **ret_why);

/* For steps that all rewrite one list. */
char *lines_for_rewrite(Progress *p, const Step *steps, size_t n, char **ret_why);

/* Whether the entry that such a step names is there. */
bool step_finds_entry(Progress *p, const Step *step);
