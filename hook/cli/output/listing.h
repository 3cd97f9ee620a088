/* SPDX-License-Identifier: MIT */

/* Output for the verbs that give one report after another. */

#pragma once

#include "hook/cli/options.h"
#include "result.h"

/* Ends the last result with the outcome of its check, and prints it at once if the output is text. */
void listing_conclude(const Options *options, Results *results, int outcome);

/* Prints the formats that programs read, and returns the exit status. */
ExitStatus listing_finish(const Options *options, const Results *results);
