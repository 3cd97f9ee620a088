/* SPDX-License-Identifier: MIT */

/* The time for deadlines, which no change of the date moves. */

#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t now_msec(void) {
        struct timespec now;

        (void) clock_gettime(CLOCK_MONOTONIC, &now);
        return (uint64_t) now.tv_sec * 1000 + (uint64_t) now.tv_nsec / 1000000;
}
