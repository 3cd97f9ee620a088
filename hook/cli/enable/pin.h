/* SPDX-License-Identifier: MIT */

/* Makes and reads the requirements that "enable --pin" writes. */

#pragma once

#include "generator/lib/unit/specifiers.h"
#include "generator/lib/unit/unit-file.h"

/* A unit's settings as requirements, which the same or a tighter sandbox meets and a looser one does not. */
typedef struct Pin {
        Strv values;   /* of X-SandboxCheckRequire=, each with one requirement */
        Strv left_out; /* The same for settings that would not meet their own requirement. */
        Strv given_up; /* Those of the pin that the unit has now, which it does not meet. */
        Strv files;    /* Those that the settings come from. */
} Pin;

/* Fails with -E2BIG if the requirements are more than a unit can hold. */
int pin_make(const UnitText *text, const UnitContext *unit, Pin *ret);
void pin_done(Pin *pin);

/* The values of the pin that is among these lines. */
void pin_read(const UnitText *text, Strv *ret);

/* Whether there is a pin among them, and no later file has reset it. */
bool pin_is_in_force(const UnitText *text);

/* Whether the unit would meet all of a pin's values. */
bool pin_is_met(const Strv *values, const UnitText *text, const UnitContext *unit);
