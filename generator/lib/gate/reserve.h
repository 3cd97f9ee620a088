/* SPDX-License-Identifier: MIT */
#pragma once

#include <sys/types.h>

#include "generator/lib/unit/scope.h"

/* Empty files that hold inodes of the runtime directory. Without them, a reload at a time when it has none
 * left would take the gates away. */

int reserve_fill(Scope scope, size_t n);

/* replace_file(), which gives up files of the reserve until there is room. */
int replace_file_with_reserve(Scope scope, const char *path, const char *data, size_t size, mode_t mode);
