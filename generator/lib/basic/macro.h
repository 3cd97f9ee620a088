/* SPDX-License-Identifier: MIT */

/* Attributes, loops and other small macros that every file uses. */

#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define _cleanup_(function) __attribute__((cleanup(function)))
#define _printf_(format_index, first) __attribute__((format(printf, format_index, first)))
#define _sentinel_ __attribute__((sentinel))
#define _unused_ __attribute__((unused))

#define ELEMENTSOF(array) (sizeof(array) / sizeof((array)[0]))
#define CMP(a, b) (((a) > (b)) - ((a) < (b)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define FOREACH_ARRAY(i, array, n) \
        for (__typeof__((array)[0]) *i = (array), *i##_end = i ? i + (n) : NULL; i != i##_end; i++)
#define FOREACH_ELEMENT(i, array) FOREACH_ARRAY(i, array, ELEMENTSOF(array))
#define STRINGS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define FOREACH_STRING(s, ...) \
        for (const char *const *s##_next = STRINGS(__VA_ARGS__), *s; (s = *s##_next); s##_next++)

/* Hands over what a variable owns, and leaves it empty for its cleanup function. */
#define TAKE(variable)                                    \
        ({                                                \
                __typeof__(variable) taken_ = (variable); \
                (variable) = (__typeof__(variable)){ 0 }; \
                taken_;                                   \
        })

static inline int negative_errno(void) {
        const int r = -errno;
        return r < 0 ? r : -EIO;
}

/* Turns libc's "-1 and errno" into a negative errno. */
static inline int RET_NERRNO(long result) {
        return result < 0 ? negative_errno() : (int) result;
}
