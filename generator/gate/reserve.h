/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/unit/scope.h"

/* Empty files that hold inodes of the runtime directory. Without them, a reload at a time when it has none
 * left would take the gates away. */

int reserve_fill(Scope scope, size_t n);

/* write_file(), which gives up files of the reserve until there is room. */
int write_file_with_reserve(Scope scope, const char *path, const char *text);
