/* SPDX-License-Identifier: MIT */

/* Holds the unit's system call filter for the whole process. */

#include "calls.h"

/* Global, as the filter is: it belongs to the process. */
static CallFilter filter;
static bool have_filter, all_allowed;

void calls_load_filter(const Sandbox *s) {
        call_filter_load(s, &filter);
        have_filter = true;
}

const CallFilter *calls_filter(void) {
        return have_filter ? &filter : NULL;
}

void calls_allow_all(void) {
        all_allowed = true;
}

bool may_call(int number) {
        return all_allowed || !have_filter || call_filter_answer(&filter, number) == ANSWER_ALLOW;
}
