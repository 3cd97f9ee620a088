/* SPDX-License-Identifier: MIT */

/* Bypasses through a call that does what a denied one does, as io_uring does for socket(). */

#pragma once

#include "search.h"

/* One finding for each kind of call. If the service has a wider bypass anyway, what gains it little is an
 * INFO. */
void find_equivalent_calls(Search *search, bool wider_bypass);
