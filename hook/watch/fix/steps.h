/* SPDX-License-Identifier: MIT */

/* The changes of all denials, completed for one unit and in the order in which they are to be made. */

#pragma once

#include "draft.h"
#include "hook/watch/blame/denial.h"

typedef struct Step {
        Change change; /* It borrows its item. */
        const Denial *denial;
        const Entry *bind; /* the read-only bind mount that a writable one is to replace, or NULL */
        uint64_t rank;     /* Of two that may make each other needless, the wider has the lower. */
} Step;

typedef struct Steps {
        Step *items;
        size_t n;
} Steps;

/* The result points into the denials and the draft. It does not depend on the order of the denials. */
void steps_collect(const LoadedUnit *unit, const Draft *original, const Denial *const *denials, size_t n,
                   Steps *ret);
void steps_done(Steps *steps);

/* Whether it takes a reset of its list, after which the other entries are written again. */
static inline bool change_rewrites_list(const Change *change) {
        return change->kind == CHANGE_REMOVE || change->kind == CHANGE_OPTIONAL;
}

/* Whether its value is an amount that a fix raises. */
static inline bool directive_is_limit(const Directive *d) {
        return d && d->syntax >= SYNTAX_MEMORY && d->syntax <= SYNTAX_RLIMIT;
}
