/* SPDX-License-Identifier: MIT */
#pragma once

#include "loaded-unit.h"
#include "probe/plan.h"

/* Fills the plan's [Host] section with what its loaded properties need compared: the probe cannot look out.
 */
void host_facts_collect(const LoadedUnit *unit, Plan *plan);
