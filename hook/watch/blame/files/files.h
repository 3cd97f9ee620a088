/* SPDX-License-Identifier: MIT */

/* The rules for an event that has a path. */

#pragma once

#include "hook/watch/blame/context.h"

void blame_file(const Blame *b, const Event *e, Denials *denials);
