/* SPDX-License-Identifier: MIT */

/* Keeps the plans right for the starts that a reload interrupts. */

#pragma once

#include "generator/lib/unit/scope.h"

/* After a reload, or when plans are missing or outdated: plans again for the starts that are under way. */
void replan_starts(Scope scope);
