/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/manager/manager.h"

/* After a reload, or when plans were removed: plans again for the starts that are under way. */
int replan_starts(sd_bus *bus, Scope scope, void *unused);
