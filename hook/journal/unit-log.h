/* SPDX-License-Identifier: MIT */

/* Logs a line under another unit's name. */

#pragma once

#include "generator/lib/unit/scope.h"

/* Files a line under a service, so that "systemctl status" shows it. The sender is the hook's unit, so the
 * service's own rate limit does not apply. */
void unit_log(Scope scope, const char *unit, int priority, const char *message_id, const char *text);

/* Does the same with the program's own errors from now on. */
void unit_log_errors(Scope scope, const char *unit);
