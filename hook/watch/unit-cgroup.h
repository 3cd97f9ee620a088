/* SPDX-License-Identifier: MIT */

/* Where systemd puts a unit's cgroup. The manager does not say while the unit is stopped. */

#pragma once

/* The root is the manager's own cgroup. */
char *unit_cgroup_path(const char *root, const char *slice, const char *unit);
