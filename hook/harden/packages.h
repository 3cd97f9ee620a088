/* SPDX-License-Identifier: MIT */

/* The files of the packages that a service comes from, as dpkg lists them. */

#pragma once

#include "generator/lib/basic/map.h"

typedef struct Packages {
        Strv files; /* with their directories, and sorted */
        Map others; /* the directories in /var that other packages have */
} Packages;

/* Those that have one of these files. Without dpkg there are none. */
void packages_find(const char *root, const Strv *files, Packages *ret);
void packages_done(Packages *packages);
