/* SPDX-License-Identifier: MIT */

/* Prints results in the formats that programs read. */

#pragma once

#include "hook/cli/options.h"
#include "result.h"

/* Text is left to each verb. */
void results_print(Output output, const Results *results);
