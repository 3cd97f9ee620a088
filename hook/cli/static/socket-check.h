/* SPDX-License-Identifier: MIT */
#pragma once

#include "probe/finding/report.h"

/* Adds the static findings for a socket unit's file and the drop-ins beside it, or says why it cannot. */
int socket_check(const char *path, Report *report);
