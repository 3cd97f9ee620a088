/* SPDX-License-Identifier: MIT */
#pragma once

#include "plan.h"

/* What can change between the making of a plan and a start. */

/* Reads the plan that was made for this stamp (NULL for any), and loads its system call filter. -ESTALE
 * leaves another plan of the same unit. */
int plan_read_stamped(const char *path, const char *stamp, Plan *plan);

/* For the hook: notes a unit's file as it is now. */
void plan_watch_file(Plan *plan, const char *path);

/* For the probe, before its report is settled: warns of edited files, and withdraws the FAILs of limits that
 * "systemctl set-property" has changed. */
void plan_report_changes(Plan *plan);
