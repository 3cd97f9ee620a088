/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/model/sandbox.h"
#include "loaded-unit.h"

/* Fills an initialised Sandbox with what the manager has loaded. The Sandbox from the text tells where each
 * setting comes from. */
void sandbox_from_properties(const LoadedUnit *unit, const Sandbox *written, Sandbox *s);

/* The directory below which a key such as "StateDirectory" makes its own. */
char *directory_base(Scope scope, unsigned version, const char *key);
