/* SPDX-License-Identifier: MIT */

/* What a Watch remembers from one reading of the records to the next. */

#pragma once

#include "generator/lib/basic/map.h"

/* Readings overlap, because the records of one event may fall on both sides of one. */
typedef struct Records {
        uint64_t read_usec; /* when the last began */
        Map counted;        /* a key for each denial that it found */

        /* pids.events at that time, and the cgroup that it was of. */
        uint64_t n_refused_forks, cgroup_id;
} Records;

void records_done(Records *records);

/* Returns how many forks the limit of this cgroup has refused since the last call. */
uint64_t records_take_refused_forks(Records *records, const char *cgroup);
