/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/policy/text/context.h"

/* The limits of a socket unit, which are no sandbox directives. */
void socket_check_settings(const Lint *lint);
