/* SPDX-License-Identifier: MIT */

/* The hook's job at the end of a trial on a real service. */

#pragma once

#include "hook/manager/session.h"

#define PUT_BACK_OPTION "--put-back"

/* Removes the trial's drop-in, and makes the commit that is staged, unless the service then does not start.
 * It runs afterwards if it is among the units that were running, and is stopped if not. This says why it
 * failed. */
int put_back(Scope scope, const char *id, const Strv *running);

/* Starts those of the units that have stopped, other than the service itself. It does not wait. */
void start_companions(const Session *session, const char *id, const Strv *running);

/* The service's directory for drop-ins that last until the next boot. */
char *runtime_drop_in_dir(Scope scope, const char *id);
