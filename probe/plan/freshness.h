/* SPDX-License-Identifier: MIT */

/* What can change between the making of a plan and a start. */

#pragma once

#include "plan.h"

/* Reads the plan that was made for this stamp (NULL for any), and loads its system call filter. After a
 * reload, or if the plans were removed, the monitor makes a new one, so this waits a little. -ESTALE leaves
 * another plan of the same unit. */
int plan_read_stamped(const char *path, const char *stamp, Mode mode, Plan *plan);

/* For the hook: notes a file of "systemctl set-property" as it is now. */
void plan_watch_file(Plan *plan, const char *path);

/* For the probe, before it applies the policy: withdraws the FAILs of limits that were set since. */
void plan_excuse_set_properties(Plan *plan);
