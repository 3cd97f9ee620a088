/* SPDX-License-Identifier: MIT */

/* The waivers that "status" lists. */

#pragma once

#include "generator/lib/basic/map.h"
#include "generator/lib/policy/policy.h"

/* A waiver as it is written once, with all the units that it applies to. */
typedef struct ListedWaiver {
        char *word;
        char *reason; /* NULL if there is none, like the next */
        char *review;
        char *file;
        unsigned line;
        bool overdue;
        Strv units;
} ListedWaiver;

typedef struct WaiverList {
        ListedWaiver *items;
        size_t n;
        Map positions;
} WaiverList;

#define FOREACH_LISTED_WAIVER(w, list) FOREACH_ARRAY(w, (list)->items, (list)->n)

void waiver_list_add(WaiverList *list, const char *unit, const Waiver *w);
void waiver_list_done(WaiverList *list);
