/* SPDX-License-Identifier: MIT */

/* Valid lines whose order gives another result than was meant. */

#pragma once

#include "context.h"

/* Reports good lines that add up to something else than they seem to. "on" is what they come to. */
void lint_order(const Lint *lint, const Declaration *declaration, bool on);
