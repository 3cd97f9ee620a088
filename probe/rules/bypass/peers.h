/* SPDX-License-Identifier: MIT */

/* Bypasses through /proc/PID/root of a process outside the sandbox. */

#pragma once

#include "search.h"

/* Finds a process whose /proc/PID/root gives the service files that its own mounts deny it. */
void find_peers(Search *search, Bypass *ret);
