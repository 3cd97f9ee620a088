/* SPDX-License-Identifier: MIT */

/* The rules for a command that systemd gave up before it ran. */

#pragma once

#include "failed-command.h"
#include "hook/watch/blame/context.h"

/* Each denial is fatal, and "systemd" is its process. */
void blame_start(const Blame *b, const FailedCommand *c, Denials *denials);

/* For a SIGSYS of which the call is not known. */
void blame_unknown_kill(const Blame *b, Denials *denials);
