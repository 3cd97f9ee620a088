/* SPDX-License-Identifier: MIT */

/* The directories that are evidently a service's own, whether it was seen to write there or not. */

#pragma once

#include "hook/harden/exceptions.h"
#include "hook/harden/profile.h"

/* Adds an EXCEPT_WRITE for each: by name, by package, by owner and by its configuration. */
void own_directories_find(const Profile *p, Exceptions *list);

/* Such as /var/lib/x for /var/lib/x/y. NULL if the path is not in one of the places for such directories. */
char *service_directory_of(const char *path);

/* StateDirectory= or its like, if systemd could manage the directory and leave its owner as it is. Or NULL.
 */
const DirectoryKind *directory_kind_for(const Profile *p, const char *path, mode_t *ret_mode);
