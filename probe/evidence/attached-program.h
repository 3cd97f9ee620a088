/* SPDX-License-Identifier: MIT */

/* Whether a pinned BPF program is in force on a cgroup. */

#pragma once

#include <stdint.h>

/* Whether the program pinned at a path is attached to a cgroup v2 directory, under one of the hooks in a
 * mask of BPF attach types: 1, 0 or an errno. It needs CAP_NET_ADMIN. */
int program_is_attached(const char *pinned, const char *cgroup, uint64_t hooks);
