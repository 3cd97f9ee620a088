/* SPDX-License-Identifier: MIT */

/* Evidence of what a service's process could do on this host without its sandbox. Asking changes nothing. */

#pragma once

#include "event.h"
#include "probe/evidence/evidence.h"

/* It sees the files as the system's manager does, whatever sandbox we are in ourselves. */
typedef struct Outside Outside;

/* It needs CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH. The second takes another process for the manager. */
int outside_open(Outside **ret);
int outside_open_at(pid_t manager, Outside **ret);
void outside_close(Outside **outside);

/* The answers are for this actor, until the next call. */
Evidence *outside_for(Outside *outside, const Actor *actor);
