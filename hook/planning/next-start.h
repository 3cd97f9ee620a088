/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/sandbox.h"
#include "generator/lib/unit/specifiers.h"
#include "generator/lib/unit/unit-tree.h"

/* Adds what the gate of this machine will find beyond the rules for the text. The tree has the unit's
 * slices, whose allow lists are added to the sandbox. It starts nothing, and needs no privileges. */
void forecast_next_start(const UnitTree *tree, const UnitText *text, const UnitContext *unit, Sandbox *s,
                         Report *report);
