/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/manager/loaded-unit.h"
#include "probe/plan/plan.h"

/* Fills the plan's [Host] section with what its loaded properties need compared: the probe cannot look out.
 */
void host_facts_collect(const LoadedUnit *unit, Plan *plan);

/* Adds the directories below which RuntimeDirectory= and its like are made, under those keys. */
void host_facts_add_directory_bases(Scope scope, unsigned version, Table *host);
