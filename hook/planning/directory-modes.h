/* SPDX-License-Identifier: MIT */

/* A note on directories whose mode the next start widens. */

#pragma once

#include "hook/manager/loaded-unit.h"
#include "probe/plan/plan.h"

/* An INFO for each directory of StateDirectory= and its like that the next start opens to more users. */
void note_opened_directories(const LoadedUnit *unit, Plan *plan);
