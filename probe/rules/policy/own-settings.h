/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/unit/unit-file.h"
#include "probe/finding/report.h"

/* Judges the X-SandboxCheck lines themselves: what is not read, and what weakens an earlier file. A FAIL in
 * one of the edited files is a WARN, because the manager has not loaded that line. A partial text is
 * drop-ins without their unit. */
void policy_check_lines(const UnitText *text, const Strv *edited, bool partial, Report *report);
