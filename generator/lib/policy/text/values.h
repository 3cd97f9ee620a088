/* SPDX-License-Identifier: MIT */

/* Values and list items that systemd rejects. */

#pragma once

#include "written.h"

/* Reports the values and items that systemd drops. With a manager, the setting is the loaded one. */
void lint_values(const Lint *lint, const Written *w, const Setting *setting);
