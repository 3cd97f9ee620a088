/* SPDX-License-Identifier: MIT */

/* Reads a unit's text into a Sandbox. */

#pragma once

#include "generator/lib/unit/specifiers.h"
#include "generator/lib/unit/unit-file.h"
#include "sandbox.h"

/* What a manager would load from these lines. It asks no manager, and reports nothing: what systemd would
 * drop is left out. A value with a placeholder makes its setting "on" and "unknown".
 *
 * An implied setting has the key that implies it in implied_by, and that key's sources. One that the manager
 * shows a default for gets the implied value, but is "on" only if it is written. */
void sandbox_from_text(const UnitText *text, const UnitContext *unit, Sandbox *ret);

/* Fills a directive's setting, which must still be empty, as the one line "Key=value" would. Nothing is
 * implied. If systemd would drop any of the value, this returns -EINVAL and a sentence that says why. */
int setting_from_value(Sandbox *s, const Directive *d, const char *value, char **ret_why);

/* The same with the specifiers of a unit. A list that takes one item a line may be given several lines. */
int setting_from_value_in(const UnitContext *unit, Sandbox *s, const Directive *d, const char *value,
                          char **ret_why);

/* For a name in StateDirectory= or its like. DynamicUser= has to be filled in already. */
void sandbox_add_directory(Sandbox *s, const DirectoryKind *kind, const char *name);

/* Those that PrivateDevices= and its like take out of the bounding set. */
uint64_t sandbox_dropped_capabilities(const Sandbox *s);

bool unit_text_has_default_dependencies(const UnitText *text);

/* For "tmp" or "var". From 258 on, PrivateTmp= gives another sandbox to a unit that does not. */
bool unit_text_waits_for_mount(const UnitText *text, const char *name);
