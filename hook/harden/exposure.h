/* SPDX-License-Identifier: MIT */

/* The exposure level that "systemd-analyze security" gives a unit. */

#pragma once

#include "generator/lib/unit/specifiers.h"
#include "generator/lib/unit/unit-file.h"

/* In tenths, from 0 to 100, for a unit with these lines. Or a negative errno, and then it says why. */
int exposure_of(const UnitContext *unit, const UnitText *text);
