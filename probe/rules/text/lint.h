/* SPDX-License-Identifier: MIT */
#pragma once

#include "context.h"
#include "generator/gate/opt-in.h"
#include "generator/unit/commands.h"

/* The findings that need no sandbox: what systemd dropped, what undoes what, and what runs outside. */
void lint_unit(const Lint *lint);
