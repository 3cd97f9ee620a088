/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/model/sandbox.h"
#include "generator/unit/specifiers.h"
#include "generator/unit/unit-tree.h"
#include "probe/finding/report.h"

/* Adds what the gate of this machine will find beyond the rules for the text. The tree has the unit's
 * slices, whose allow lists are added to the sandbox. It starts nothing, and needs no privileges. */
void foresee_next_start(const UnitTree *tree, const UnitText *text, const UnitContext *unit, Sandbox *s,
                        Report *report);
