/* SPDX-License-Identifier: MIT */

/* From glibc 2.38, strtol() and its like compile to these names, which the bookworm guest's libc lacks.
 * Linked into the guests' build alone, so that a newer machine can run the tests. */

#undef _GNU_SOURCE
#include <stdlib.h>

#define FORWARD(type, name)                                                               \
        type __isoc23_##name(const char *s, char **end, int base);                        \
        __attribute__((weak)) type __isoc23_##name(const char *s, char **end, int base) { \
                return name(s, end, base);                                                \
        }

FORWARD(long, strtol)
FORWARD(unsigned long, strtoul)
FORWARD(unsigned long long, strtoull)
