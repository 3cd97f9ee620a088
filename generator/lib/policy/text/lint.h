/* SPDX-License-Identifier: MIT */

/* The rules for a unit's text, which the gate and every verb run. */

#pragma once

#include "context.h"
#include "generator/lib/policy/opt-in.h"
#include "generator/lib/unit/commands.h"

/* Reports the lines that systemd drops or that have no effect, and the commands that run outside.
 * The Sandbox is the loaded one, or without a manager that of the text. Its escaped settings get marked. */
void lint_unit(const Lint *lint, Sandbox *sandbox);
