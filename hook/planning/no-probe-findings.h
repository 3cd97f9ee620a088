/* SPDX-License-Identifier: MIT */

/* What is reported about a unit in whose sandbox no probe can run. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/gate/no-probe.h"

void report_no_probe(const UnitText *text, const NoProbe *no_probe, Report *report);
