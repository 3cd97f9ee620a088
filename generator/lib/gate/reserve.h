/* SPDX-License-Identifier: MIT */

/* Empty files that hold inodes of the runtime directory in reserve for the gates. */

#pragma once

#include <sys/types.h>

#include "generator/lib/unit/scope.h"

/* Without them, a reload at a time when the directory has no inode left would take the gates away. */
int reserve_fill(Scope scope, size_t n);

/* replace_file(), which gives up files of the reserve until there is room. */
int replace_file_with_reserve(Scope scope, const char *path, const char *data, size_t size, mode_t mode);
/* The same for symlink(). A link that exists is no error. */
int symlink_with_reserve(Scope scope, const char *target, const char *path);
