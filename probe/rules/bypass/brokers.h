/* SPDX-License-Identifier: MIT */
#pragma once

#include "search.h"

/* Finds the sockets in reach whose owners would undo a promise on request, all as one door. No socket is
 * connected to. */
void find_brokers(Search *search, Bypass *ret);
