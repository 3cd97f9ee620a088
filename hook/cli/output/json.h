/* SPDX-License-Identifier: MIT */

/* The format of --json. */

#pragma once

#include "result.h"

/* The shape is documented in systemd-sandbox-check(1). Members may be added, but none may change. */
void json_print_results(const Results *results);

/* Prints before, and then a member whose value is a string or null. */
void json_print_member(const char *before, const char *name, const char *value);
