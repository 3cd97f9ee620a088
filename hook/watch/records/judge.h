/* SPDX-License-Identifier: MIT */

/* Hands the end of a command to the rules for a start. */

#pragma once

#include "hook/watch/watch.h"
#include "run-log.h"

/* Whether the status is one of systemd's own, or only the message of its child is left. */
bool end_is_of_setup(const End *end);

void end_blame_setup(Watch *w, const RunLog *run, const End *end, Denials *denials);
