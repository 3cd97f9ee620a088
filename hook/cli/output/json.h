/* SPDX-License-Identifier: MIT */
#pragma once

#include "result.h"

/* The shape is documented in systemd-sandbox-check(1). Members may be added, but none may change. */
void json_print_results(const Results *results);

void json_print_string(const char *s);

/* Prints before, and then a member whose value is a string or null. */
void json_print_member(const char *before, const char *name, const char *value);
