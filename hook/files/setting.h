/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/policy/text/lint.h"

/* What a unit's text alone tells of the value that systemd would load. */

/* The last line of a directive that is on, or NULL. */
const Line *setting_line(const UnitText *text, const char *key);

/* What needs a backslash to stay part of one item. */
#define LIST_SEPARATORS "\\ \t\"'"

void buffer_add_list_item(Buffer *b, const char *item);

/* Whether a key of [Service] is a sandbox directive, or changes what one does. */
bool key_shapes_sandbox(const char *key);

/* The user that DynamicUser= names after the unit, or NULL if the unit has another or a hashed one. */
char *setting_implied_user(const UnitText *text, const char *id);
