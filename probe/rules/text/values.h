/* SPDX-License-Identifier: MIT */
#pragma once

#include "written.h"

/* Reports the values and items that systemd drops. */
void lint_values(const Lint *lint, const Written *w);
