/* SPDX-License-Identifier: MIT */

/* Settings that do nothing in this unit, such as IPAddressAllow= without IPAddressDeny=. */

#pragma once

#include "context.h"

/* This also fills in
 * the Sandbox's "empty_groups". */
void lint_settings_without_effect(const Lint *lint, Sandbox *s);
