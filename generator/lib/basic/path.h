/* SPDX-License-Identifier: MIT */

/* Joining, comparing and resolving paths. */

#pragma once

#include "strv.h"

/* The rest of path below dir, "" if they are equal, or NULL. Both must be simplified. */
const char *path_below(const char *path, const char *dir);

char *path_join(const char *dir, const char *rest);

/* Drops repeated and trailing slashes and "." components of an absolute path. */
char *path_simplify(const char *path);

const char *path_basename(const char *path);

/* The order in which drop-ins apply. */
void paths_sort_by_file_name(Strv *paths);

/* Cuts an absolute path down to its parent. False if it is "/" already. */
bool path_to_parent(char *path);

/* An order in which everything below a directory directly follows it. */
int path_compare(const char *a, const char *b);

/* Follows symlinks as if root ("" for none) were "/", and returns the result without that prefix. What does
 * not exist or may not be looked at is kept as written. It triggers no automount at the end of the path. */
char *path_resolve(const char *root, const char *path);

/* Strips the "-" (optional) and "+" (relative to the unit's root) from an entry of a path list. */
const char *path_entry_parse(const char *entry, bool *ret_optional, bool *ret_in_root);
