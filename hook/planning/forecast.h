/* SPDX-License-Identifier: MIT */

/* Would the next start be refused? The one answer, for "status", "enable" and the monitor. */

#pragma once

#include "generator/lib/finding/report.h"
#include "hook/files/subject.h"

/* What the gate is going to find on this machine, as far as the unit's files and the host's tell. The tree
 * has the unit's slices. The version is that of systemd, or 0. It needs no privileges. */
void forecast_next_start(const UnitTree *tree, const Subject *subject, unsigned version, Report *ret);
