/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/manager/manager.h"

/* Makes the plan of one unit. For a unit that can have no probe, gives the verdict, as an ExitStatus. */
int renew_plan(sd_bus *bus, Scope scope, const char *instance);

/* Makes the plans that the starts under way lack, over one connection. */
int renew_pending_plans(sd_bus *bus, Scope scope);
