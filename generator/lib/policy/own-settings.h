/* SPDX-License-Identifier: MIT */

/* The rules for the X-SandboxCheck*= lines themselves. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/unit/unit-file.h"

/* Judges the X-SandboxCheck lines themselves: what is not read, and what weakens an earlier file. A partial
 * text is drop-ins without their unit. */
void policy_check_lines(const UnitText *text, bool partial, Report *report);
