/* SPDX-License-Identifier: MIT */

/* Bypasses through a daemon outside the sandbox, such as the manager or Docker. */

#pragma once

#include "search.h"

/* Finds the sockets in reach whose owners would get round a restriction on request, all as one bypass. No
 * socket is connected to. */
void find_brokers(Search *search, Bypass *ret);
