/* SPDX-License-Identifier: MIT */

/* The format of --output=sarif. */

#pragma once

#include "result.h"

/* SARIF 2.1.0, for code scanning. Files below the working directory are named relative to it. */
void sarif_print_results(const Results *results);
