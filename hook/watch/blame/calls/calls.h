/* SPDX-License-Identifier: MIT */

/* The rules for what is not a matter of files: filters, capabilities, the network and limits. */

#pragma once

#include "hook/watch/blame/context.h"

void blame_call(const Blame *b, const Event *e, Denials *denials);
