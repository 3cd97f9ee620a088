/* SPDX-License-Identifier: MIT */

/* Keeps the meaning of %n and its like in a line that is copied to a unit of another name. */

#pragma once

#include "hook/files/subject.h"

/* Rewrites a line's value for a unit of another name but the same instance. What does not come from the name
 * is left to systemd. */
char *specifiers_for_copy(const Subject *subject, const Line *line);

/* Expands a line's value without a manager. Specifiers that only a manager knows stay as they are. */
char *specifiers_expand(const Subject *subject, const Line *line);
