/* SPDX-License-Identifier: MIT */
#pragma once

#include "context.h"

/* Reports good lines that add up to something else than they seem to. "on" is what they come to. */
void lint_order(const Lint *lint, const Declaration *declaration, bool on);
