/* SPDX-License-Identifier: MIT */

/* The line "Checking 2 of 9" on standard error. */

#pragma once

#include "generator/lib/basic/macro.h"

/* Whether it takes escape sequences. */
bool is_terminal(int fd);

/* On standard error. A terminal shows only the last line. */
void progress_show(size_t i, size_t n, const char *unit);
void progress_clear(void);
