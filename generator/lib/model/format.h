/* SPDX-License-Identifier: MIT */

/* Spells the value of one setting as a unit file would: the inverse of items.h. */

#pragma once

#include "sandbox.h"

/* These quote, but check nothing. to-text.h makes lines that are safe to write. */

/* Appends the one item of a scalar, or each item of a list. Calls and file systems are not put in groups. */
void setting_format(const Directive *d, const Setting *setting, Strv *items);

char *entry_format(const Directive *d, const Entry *entry);

/* For an item of StateDirectory= or its like. */
char *directory_format(const Entry *entry);

/* Appends the names of the capabilities, namespaces or secure bits in a mask. */
void mask_format(const Directive *d, uint64_t mask, Strv *items);

/* Whether the items are those that the setting lacks, so that "~" has to come before them. */
bool setting_is_inverted(const Directive *d, const Setting *setting);
