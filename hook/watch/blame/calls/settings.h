/* SPDX-License-Identifier: MIT */

/* Which line of a setting denies something, and how to turn a switch off. */

#pragma once

#include "generator/lib/model/side-effects.h"
#include "hook/watch/blame/denial.h"

typedef bool (*Denies)(const Sandbox *s, const void *what);

/* The value of the line that decides, for Denial.item: the last that names the thing to deny it, or else the
 * allow list that lacks it. NULL if the lines allow it, or are not known. The function is shown one line at
 * a time. */
const char *line_that_denies(const Sandbox *s, DirectiveId id, Denies denies, const void *what);

/* Turns a switch off, but keeps its other calls and capabilities denied. The call may be "". */
void denial_switch_off(Denial *denial, const Sandbox *s, const SideEffect *effect, const char *call,
                       uint64_t capabilities);

/* Adds a change for each capability or namespace in a mask. */
void denial_change_mask(Denial *denial, ChangeKind kind, DirectiveId id, uint64_t mask);

/* "CAP_CHOWN and CAP_KILL" */
char *mask_describe(DirectiveId id, uint64_t mask);
