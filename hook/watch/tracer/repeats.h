/* SPDX-License-Identifier: MIT */

/* The failures whose repeats the kernel is counting, and how many of each were handed over. */

#pragma once

#include "shared.h"

/* Reads a tally, and removes it if asked. Negative if there is none. */
typedef int (*TallyReader)(uint64_t key, bool remove, Tally *ret, void *userdata);

typedef struct Repeats {
        TallyReader read_tally;
        void *userdata;

        Record **records; /* each with its text, and with the total that was handed over */
        size_t n_records, n_bytes;
} Repeats;

/* Hands over a record from the ring, after the repeats that are due before it. */
void repeats_take(Repeats *repeats, const Record *record, EventHandler handler, void *userdata);

void repeats_flush(Repeats *repeats, EventHandler handler, void *userdata);
void repeats_done(Repeats *repeats);
