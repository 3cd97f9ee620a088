/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/manager/manager.h"

/* For a start that no probe has seen. These check a copy of the unit's sandbox, as "check" does, and stop
 * the unit on a FAIL if it is enforced. */

/* A unit that the manager loaded before its gate was written. Does nothing for any other. */
int check_if_ungated(sd_bus *bus, Scope scope, void *id);

/* A unit that a reload has changed during its start. Waits to see whether the manager skips its probe. */
int check_if_probe_was_skipped(sd_bus *bus, Scope scope, void *id);
