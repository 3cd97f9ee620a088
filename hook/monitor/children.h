/* SPDX-License-Identifier: MIT */

/* Runs the monitor's slow tasks beside it. */

#pragma once

#include <sys/types.h>

#include "hook/manager/manager.h"

/* Runs a slow task in a process of its own, so that no start has to wait for it. No connection may be open:
 * the manager would queue its signals there for as long as the process lives. */
pid_t run_in_background(Scope scope, ManagerTask task, void *userdata);
