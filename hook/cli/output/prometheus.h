/* SPDX-License-Identifier: MIT */

/* The format of --output=prometheus. */

#pragma once

#include "result.h"

/* The text format. The metrics are documented in systemd-sandbox-check(1). */
void prometheus_print_results(const Results *results);
