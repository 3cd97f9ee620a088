/* SPDX-License-Identifier: MIT */

/* Watches one service, from run to run, until it is told to stop. */

#pragma once

/* Returns an exit status, and says why it failed. */
int watch_service(const char *id);

/* For what another try would not mend. The unit's RestartPreventExitStatus= has it. */
#define EXIT_CANNOT_WATCH 2
