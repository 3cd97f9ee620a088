/* SPDX-License-Identifier: MIT */

/* Gates the units that opt in between two reloads. */

#pragma once

#include "generator/lib/basic/map.h"
#include "generator/lib/unit/scope.h"

/* The manager loads a unit that it does not have at any time, but runs the generator only at a reload. */
typedef struct NewUnits {
        Map gated;   /* The units and templates that got their gate since the last reload. */
        Map checked; /* The invocations of those that were looked at. */
} NewUnits;

void new_units_done(NewUnits *units);

/* Does the generator's work for them. The path leads to its output directory, but only until a reload. */
void new_units_gate(NewUnits *units, Scope scope, const char *dir);

/* Checks those that have started without their gate. */
void new_units_check(NewUnits *units, Scope scope);
