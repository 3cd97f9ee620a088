/* SPDX-License-Identifier: MIT */
#pragma once

#include "probe/rules/text/lint.h"

/* What a unit's text alone tells of the value that systemd would load. */

/* The lines that make it up. Unlike lint_declaration(), this reports nothing. */
void setting_declaration(const UnitText *text, const Directive *d, Declaration *ret);

/* The last line of a directive that is on, or NULL, and its value or "". */
const Line *setting_line(const UnitText *text, const char *key);
const char *setting_value(const UnitText *text, const char *key);

/* What needs a backslash to stay part of one item. */
#define LIST_SEPARATORS "\\ \t\"'"

void buffer_add_list_item(Buffer *b, const char *item);

/* Appends the items of a value that systemd takes. */
void setting_accepted_items(const Directive *d, const char *value, Strv *items);

/* A list of capabilities or namespaces: these items, or all but these. */
typedef struct FlagSet {
        bool inverted;
        Strv items;
} FlagSet;

void setting_flag_set(const UnitText *text, const Directive *d, FlagSet *ret);
bool flag_set_contains(const FlagSet *set, const char *item);
void flag_set_done(FlagSet *set);

/* Whether a key of [Service] is a sandbox directive, or changes what one does. */
bool key_shapes_sandbox(const char *key);

/* The user that DynamicUser= names after the unit, or NULL if the unit has another or a hashed one. */
char *setting_implied_user(const UnitText *text, const char *id);
