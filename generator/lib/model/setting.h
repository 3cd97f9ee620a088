/* SPDX-License-Identifier: MIT */

/* Facts about a setting's value that the readers of text and of properties, and the writer, share. */

#pragma once

#include "generator/lib/unit/groups.h"
#include "sandbox.h"

/* Its value is a set of bits. */
static inline bool syntax_is_mask(Syntax syntax) {
        return syntax == SYNTAX_SECURE_BITS || syntax == SYNTAX_CAPABILITIES || syntax == SYNTAX_NAMESPACES;
}

/* Its value is an allow list, or with "~" a deny list. */
static inline bool syntax_is_filter(Syntax syntax) {
        return syntax >= SYNTAX_FAMILIES;
}

/* The CLONE_* flags that RestrictNamespaces= knows. */
uint64_t namespace_flags_all(unsigned version);

/* Whether a value that is written or loaded restricts or grants anything. */
bool setting_asks_for_something(const Directive *d, const Setting *setting, unsigned version);

/* The groups such as @mount that a list may name, or NULL. */
const NameTable *syntax_name_table(Syntax syntax);

/* "yes" for the words that mean the same. */
const char *choice_canonical(const char *word);

/* The number of items in a list. */
size_t setting_length(const Setting *setting);
