/* SPDX-License-Identifier: MIT */

/* What a finished "harden" leaves on the machine, and "harden --revert". */

#pragma once

#include "job.h"

/* The drop-in, the gate with its pin, and the watcher. Returns whether the service started with them, or
 * says why it failed. */
int install(Job *j);

/* Says why it failed. If the service does not start without its sandbox, the result has a FAIL. */
int revert(Job *j);
