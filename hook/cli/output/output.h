/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/cli/options.h"
#include "result.h"

/* Prints the formats that programs read. Text is left to each verb. */
void results_print(Output output, const Results *results);
