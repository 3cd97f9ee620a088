/* SPDX-License-Identifier: MIT */

/* One change as a line of a unit file, whatever the unit has. */

#pragma once

#include "hook/watch/blame/denial.h"

/* Whether the key's items are the entries of a Setting: paths, mounts, devices or directories. */
bool key_lists_entries(const char *key);

/* For such a key. The strings are kept in the Sandbox. */
Entry change_entry(const Change *change, Sandbox *s);

/* "Key=value", which systemd reads as that very item and no more. For a change that names an entry of the
 * unit, it is that entry. NULL and a sentence if there is no such line. */
char *change_spell(const Change *change, char **ret_why);

/* Hostile text as a part of one short line. */
char *shorten_for_line(const char *text);
