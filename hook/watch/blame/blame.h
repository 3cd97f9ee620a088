/* SPDX-License-Identifier: MIT */

/* The rules that tell whether an event was the sandbox's doing, and which line did it. */

#pragma once

#include "context.h"

/* Adds nothing unless the same act would have worked without the sandbox. An act that two directives deny
 * gives two denials. */
void blame_event(const Blame *b, const Event *e, Denials *denials);
