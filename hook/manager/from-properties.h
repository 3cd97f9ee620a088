/* SPDX-License-Identifier: MIT */

/* The Sandbox of a unit that the manager has loaded. */

#pragma once

#include "loaded-unit.h"

/* Fills an initialised Sandbox. The Sandbox from the text tells where each setting comes from. */
void sandbox_from_properties(const LoadedUnit *unit, const Sandbox *written, Sandbox *s);
