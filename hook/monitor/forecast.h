/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/manager/manager.h"

/* After a reload: logs a warning for each enforced unit whose text shows that it would be refused, and for
 * each that asks for a gate in vain. Also fills the reserve of inodes, and ends the round of the boot. */
int forecast_refusals(sd_bus *bus, Scope scope, void *unused);
