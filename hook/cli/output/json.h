/* SPDX-License-Identifier: MIT */
#pragma once

#include "result.h"

/* The shape is documented in systemd-sandbox-check(1). Members may be added, but none may change. */
void json_print_results(const Results *results);
