/* SPDX-License-Identifier: MIT */

/* Which unit a process belongs to. */

#pragma once

/* The unit of a process, from the text of /proc/PID/cgroup, or "". Below a user's manager, it is the user's
 * unit. */
char *unit_from_cgroups(const char *cgroups);
