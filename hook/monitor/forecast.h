/* SPDX-License-Identifier: MIT */

/* Warns after a reload of the starts that would be refused. */

#pragma once

#include "hook/manager/manager.h"

/* After a reload: logs a warning for each enforced unit whose text shows that it would be refused, and for
 * each whose opt-in is in a generated file. Also fills the reserve of inodes. */
int forecast_refusals(sd_bus *bus, Scope scope, void *unused);
