/* SPDX-License-Identifier: MIT */

/* Words for what a mistyped line of capabilities does to the set. */

#pragma once

#include "context.h"

/* The rest of a sentence about a line of capabilities that has no valid name: what it changes in the set
 * that the lines before it made. NULL for any other line, or if it changes nothing in the end. */
char *describe_reset(const Lint *lint, const Declaration *declaration, const Assignment *a);

/* "CAP_KILL, CAP_CHOWN", with a count in place of the end of a long list. */
char *describe_capabilities(uint64_t set);

/* Those that have a name. */
uint64_t all_capabilities(void);
