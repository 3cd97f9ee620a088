/* SPDX-License-Identifier: MIT */

/* Runs another program of the system, for what it prints. */

#pragma once

#include <stdio.h>

/* It gets this environment alone. The result holds its output and errors, whatever its exit status. */
int tool_run(const char *const *argv, const char *const *environment, FILE **ret);
