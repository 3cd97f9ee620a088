/* SPDX-License-Identifier: MIT */

/* What the host will do for a service, as far as a gate depends on it. */

#pragma once

#include <stdbool.h>

/* A generator cannot ask the manager, and finding out otherwise is
 * slow, so these are for the few units whose gate depends on it. */

/* 0 if unknown. */
unsigned host_systemd_version(void);

/* Whether a user manager gives a user namespace to any service that needs other namespaces. */
bool host_implies_private_users(void);

/* Takes the flags of unshare(). */
bool host_allows_namespaces(int flags);

bool host_restricts_file_systems(void);

/* "ext4", "xfs" or "btrfs" if the probe is on one of those, or else NULL. */
const char *host_file_system_of_probe(void);

/* The S_IF* type of a file, or 0 if it is missing or where looking might wait for a mount. /dev/null and its
 * like count as regular files. */
unsigned host_file_type(const char *path);
