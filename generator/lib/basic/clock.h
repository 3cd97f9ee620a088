/* SPDX-License-Identifier: MIT */

/* The time for deadlines, which no change of the date moves. */

#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_usec(clockid_t clock) {
        struct timespec now;

        (void) clock_gettime(clock, &now);
        return (uint64_t) now.tv_sec * 1000000 + (uint64_t) now.tv_nsec / 1000;
}

static inline uint64_t now_msec(void) {
        return clock_usec(CLOCK_MONOTONIC) / 1000;
}
