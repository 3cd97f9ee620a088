/* SPDX-License-Identifier: MIT */

/* Wrappers around libc's allocators, and a merge sort. */

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "alloc.h"
#include "log-target.h"

#define ARRAY_CAPACITY_MIN 4

static void *checked(void *p) {
        if (!p) {
                log_text(LOG_CRIT, "Out of memory.");
                _exit(EXIT_CANNOT_CHECK);
        }
        return p;
}

void *xrealloc(void *p, size_t n, size_t size) {
        return checked(reallocarray(p, MAX(n, 1), size));
}

void *xcalloc(size_t n, size_t size) {
        return checked(calloc(MAX(n, 1), size));
}

char *xstrndup(const char *s, size_t n) {
        return checked(strndup(s, n));
}

char *xstrdup(const char *s) {
        return checked(strdup(s));
}

char *xvformat(const char *format, va_list ap) {
        char *s;

        return checked(vasprintf(&s, format, ap) < 0 ? NULL : s);
}

char *xformat(const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        char *s = xvformat(format, ap);
        va_end(ap);
        return s;
}

void *array_make_room(void *array, size_t n, size_t size) {
        /* The capacity is the next power of two, so it needs no variable of its own. */
        if (n == 0)
                return xrealloc(array, ARRAY_CAPACITY_MIN, size);
        return n >= ARRAY_CAPACITY_MIN && (n & (n - 1)) == 0 ? xrealloc(array, n * 2, size) : array;
}

void array_sort(void *array, size_t n, size_t size, int (*compare)(const void *, const void *)) {
        if (n < 2)
                return;

        _cleanup_free_ char *merged = xrealloc(NULL, n, size);
        const char *runs = array;

        for (size_t width = 1; width < n; width *= 2) {
                for (size_t start = 0; start < n; start += 2 * width) {
                        size_t middle = MIN(start + width, n), end = MIN(middle + width, n);

                        for (size_t i = start, left = start, right = middle; i < end; i++) {
                                bool from_left = right == end ||
                                        (left < middle &&
                                         compare(runs + left * size, runs + right * size) <= 0);

                                memcpy(merged + i * size, runs + (from_left ? left++ : right++) * size,
                                       size);
                        }
                }
                memcpy(array, merged, n * size);
        }
}
