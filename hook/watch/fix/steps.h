/* SPDX-License-Identifier: MIT */

/* The changes of all denials, completed for one unit and in the order in which they are to be made. */

#pragma once

#include "generator/lib/model/sandbox.h"
#include "hook/watch/blame/denial.h"

typedef struct Step {
        Change change; /* It borrows its item. */
        const Denial *denial;
        Entry entry;     /* what is added, if the key lists entries */
        bool is_settled; /* It removes an entry that another denial would have added, and now does not. */
        uint64_t rank;   /* Of two that may make each other needless, the wider has the lower. */
} Step;

typedef struct Steps {
        Step *items;
        size_t n;
} Steps;

#define FOREACH_STEP(step, steps) FOREACH_ARRAY(step, (steps)->items, (steps)->n)

/* For the unit's Sandbox from the manager, and from the text. The result points into the denials and the
 * second, and does not depend on the order of the denials. */
void steps_collect(const Sandbox *loaded, Sandbox *written, const Denial *const *denials, size_t n,
                   Steps *ret);
void steps_done(Steps *steps);

/* Where the service finds the step's entry. */
char *step_path_inside(const Sandbox *s, const Step *step);

/* Whether it takes a reset of its list, after which the other entries are written again. */
static inline bool change_rewrites_list(const Change *change) {
        return change->kind == CHANGE_REMOVE || change->kind == CHANGE_OPTIONAL;
}

/* Whether it closes again a part of what another change of its denial opens. */
bool step_closes_again(const Step *step);

/* Whether its value is an amount that a fix raises. */
static inline bool directive_is_limit(const Directive *d) {
        return d && d->syntax >= SYNTAX_MEMORY && d->syntax <= SYNTAX_RLIMIT;
}
