/* SPDX-License-Identifier: MIT */

/* Lists the units that are loaded or starting. Unlike a question about one unit, this loads none. */

#pragma once

#include "generator/lib/basic/map.h"
#include "unit-state.h"

typedef struct ListedUnit {
        bool is_listed;
        ActiveState active_state;
        SubState sub_state;
        uint32_t job;    /* its ID, or 0 */
        bool job_starts; /* It is a start or a restart. */
} ListedUnit;

typedef struct UnitList {
        Map by_name; /* of ListedUnit */
} UnitList;

/* Adds the units that match a pattern. */
int unit_list_fetch(sd_bus *bus, const char *pattern, UnitList *list);
int unit_list_fetch_matching(sd_bus *bus, const Strv *patterns, UnitList *list);

/* Adds the units that have a job to start them, without their states. */
int unit_list_fetch_starts(sd_bus *bus, UnitList *list);
void unit_list_done(UnitList *list);

/* A unit that is not listed is inactive, and has no job. */
ListedUnit unit_list_get(const UnitList *list, const char *name);
