/* SPDX-License-Identifier: MIT */

/* Checks a unit after a start that no probe has seen. */

#pragma once

#include "hook/manager/manager.h"

/* These check the sandbox in a temporary unit, as "check" does, and stop an enforced unit on a FAIL. */

/* A unit that the manager loaded before its gate was written. Does nothing for any other. */
int check_if_ungated(sd_bus *bus, Scope scope, void *id);

/* A unit that a reload has changed during its start. Waits to see whether the manager skips its probe. */
int check_if_probe_was_skipped(sd_bus *bus, Scope scope, void *id);
