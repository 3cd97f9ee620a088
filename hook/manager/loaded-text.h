/* SPDX-License-Identifier: MIT */

/* A loaded unit together with its text and its gate. */

#pragma once

#include "loaded-unit.h"

/* A unit with the text that the manager has loaded. That is the generator's copy, or the files as they are
 * now if the manager had unloaded the unit since the last reload. Its properties tell which. The
 * X-SandboxCheck*= settings are always the copy's. */
int loaded_unit_fetch(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret);
