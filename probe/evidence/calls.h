/* SPDX-License-Identifier: MIT */

/* Makes a system call only if the unit's filter allows it. */

#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include "evidence.h"
#include "generator/lib/model/call-filter.h"

/* The probe runs under the unit's own SystemCallFilter=, which kills. So beyond what any program needs to
 * start (open, fstat, read, close, brk), it makes no call without asking here first. */

void calls_load_filter(const Sandbox *s);

/* NULL until one is loaded. */
const CallFilter *calls_filter(void);

/* For a process that is known to have no filter at all, whatever the plan says. */
void calls_allow_all(void);

bool may_call(int number);

/* The call's result, a negative errno, or -EFILTERED. */
#define TRY_CALL(number, ...) (may_call(number) ? RET_NERRNO(syscall(number, __VA_ARGS__)) : -EFILTERED)
