/* SPDX-License-Identifier: MIT */
#pragma once

#include "search.h"

/* Reports the sockets in reach whose owners would undo a promise on request, all in one finding. Returns
 * whether one of them starts programs. No socket is connected to. */
bool find_brokers(Search *search);
