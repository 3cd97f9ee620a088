/* SPDX-License-Identifier: MIT */
#pragma once

#include "search.h"

/* Reports the calls that do what a seccomp rule denies, one finding for each road. With a wider door open,
 * what gains the service little is an INFO. */
void find_equivalent_calls(Search *search, bool wider_bypass);
