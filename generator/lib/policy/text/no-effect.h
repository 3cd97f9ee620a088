/* SPDX-License-Identifier: MIT */
#pragma once

#include "context.h"

/* Settings that systemd loads, and that do nothing because of what else the unit has or lacks. It fills in
 * the Sandbox's "empty_groups". */
void lint_settings_without_effect(const Lint *lint, Sandbox *s);
