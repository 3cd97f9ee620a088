/* SPDX-License-Identifier: MIT */

/* The work of the planner's unit and of a service's own hook unit. */

#pragma once

#include "hook/manager/manager.h"

/* These return an ExitStatus or an error. */

/* For the planner: plans all starts whose hook is waiting, and so spares those hooks. */
int plan_waiting_starts(sd_bus *bus, Scope scope, void *unused);

/* For one unit's hook. */
int plan_own_start(sd_bus *bus, Scope scope, void *instance);
