/* SPDX-License-Identifier: MIT */

/* Why the kernel cannot be watched from here, each as a sentence. */

#pragma once

/* Where the unified cgroup hierarchy is mounted, or NULL. */
const char *unified_cgroup_root(void);

/* What can be told without trying, or NULL. */
char *why_not_traceable(void);

/* For an error from loading the programs. */
char *why_not_loaded(int error);
