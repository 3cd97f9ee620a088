/* SPDX-License-Identifier: MIT */

/* The probe's time limit in warn mode. */

#pragma once

#include <signal.h>

/* A path on a dead file server must not hold up a service in warn mode until its own timeout fails it. After
 * a while this sets the flag and interrupts the call in progress, so that the report can still be sent. A
 * wait that only SIGKILL can end gets that a little later. */
void time_limit_set(volatile sig_atomic_t *expired);
