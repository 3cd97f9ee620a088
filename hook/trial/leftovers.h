/* SPDX-License-Identifier: MIT */

/* Removes what systemd has created for a trial: directories, symlinks and mount points. */

#pragma once

#include "generator/lib/basic/strv.h"

typedef struct Leftovers {
        Strv paths;
        Strv parents;
} Leftovers;

/* Does nothing if the path exists. */
void leftovers_expect(Leftovers *leftovers, const char *path);

/* Removes no file that has any content. */
void leftovers_remove(Leftovers *leftovers);
void leftovers_done(Leftovers *leftovers);

/* Whether nothing, not even a dangling symlink, has this name. */
bool path_is_missing(const char *path);
