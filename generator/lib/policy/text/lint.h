/* SPDX-License-Identifier: MIT */
#pragma once

#include "context.h"
#include "generator/lib/policy/opt-in.h"
#include "generator/lib/unit/commands.h"

/* The findings that need no sandbox: what systemd dropped, what undoes what, and what runs outside.
 * The Sandbox is the loaded one, or without a manager that of the text. Its escaped settings get marked. */
void lint_unit(const Lint *lint, Sandbox *sandbox);
