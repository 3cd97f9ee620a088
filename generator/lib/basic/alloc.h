/* SPDX-License-Identifier: MIT */

/* Allocation that cannot fail, and arrays that grow. */

#pragma once

#include <stdarg.h>
#include <stdlib.h>

#include "macro.h"

/* These never return NULL. Without memory they exit with the status for "could not check". */
void *xrealloc(void *p, size_t n, size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t n, size_t size) __attribute__((returns_nonnull));
char *xstrndup(const char *s, size_t n) __attribute__((returns_nonnull));
char *xstrdup(const char *s) __attribute__((returns_nonnull));
char *xvformat(const char *format, va_list ap) _printf_(1, 0) __attribute__((returns_nonnull));
char *xformat(const char *format, ...) _printf_(1, 2) __attribute__((returns_nonnull));

void *array_make_room(void *array, size_t n, size_t size) __attribute__((returns_nonnull));

/* Appends to an array that only ever grew through this macro. */
#define ARRAY_APPEND(array, n, ...)                                                  \
        do {                                                                         \
                (array) = array_make_room(array, n, sizeof(__typeof__((array)[0]))); \
                (array)[n] = __VA_ARGS__;                                            \
                (n)++;                                                               \
        } while (false)

static inline void freep(void *p) {
        free(*(void **) p);
}
#define _cleanup_free_ _cleanup_(freep)

static inline void replace_string(char **s, char *replacement) {
        free(*s);
        *s = replacement;
}

/* A stable sort. glibc's qsort() calls sysinfo(2), for which a unit's filter may kill the probe. */
void array_sort(void *array, size_t n, size_t size, int (*compare)(const void *, const void *));
