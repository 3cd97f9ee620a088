/* SPDX-License-Identifier: MIT */

/* Which units run, and under which invocation ID. */

#pragma once

#include "generator/lib/unit/scope.h"

/* While a unit runs, the manager has a link with its invocation ID in this directory. Reading it needs no
 * connection. */
#define INVOCATION_DIR "systemd/units"
#define INVOCATION_PREFIX "invocation:"

/* NULL unless the unit runs. */
char *invocation_of(Scope scope, const char *unit);

void list_running_units(Scope scope, Strv *ret);
