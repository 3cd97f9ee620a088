/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/model/sandbox.h"
#include "loaded-unit.h"

/* Fills an initialised Sandbox with what the manager has loaded. The promises are those of lint_unit(). */
void sandbox_from_properties(const LoadedUnit *unit, const Table *promises, Sandbox *s);

/* The directory below which a key such as "StateDirectory" makes its own. */
char *directory_base(Scope scope, unsigned version, const char *key);
