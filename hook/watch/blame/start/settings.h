/* SPDX-License-Identifier: MIT */

/* Names the setting that a step of systemd's applies, where nothing on the host shows why it failed. */

#pragma once

#include "failed-command.h"
#include "hook/watch/blame/context.h"

void blame_settings(const Blame *b, const FailedCommand *c, Denials *denials);
