/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/cli/options.h"
#include "result.h"

/* For the verbs that give one report after another. */

/* Ends the last result with the outcome of its check, and prints it if people are reading along. */
void listing_conclude(const Options *options, Results *results, int outcome);

/* Prints the formats that programs read, and returns the exit status. */
ExitStatus listing_finish(const Options *options, const Results *results);
