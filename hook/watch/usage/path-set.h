/* SPDX-License-Identifier: MIT */

/* A set of paths that stays small, by letting a directory stand for all that is below it. */

#pragma once

#include "generator/lib/basic/text.h"

/* Its paths take no more when they are quoted. */
#define PATH_SET_BYTES_MAX (64U << 10)

typedef struct SetPath {
        char *path;
        bool is_folded; /* It stands for itself and any names below it, and the set has none of those. */
} SetPath;

typedef struct PathSet {
        SetPath *items; /* in the order of path_compare() */
        size_t n;
        size_t n_bytes;
} PathSet;

/* The path is absolute and simplified. Returns whether the set has grown. It never ceases to cover a path.
 */
bool path_set_add(PathSet *set, const char *path, bool is_folded);
void path_set_done(PathSet *set);
