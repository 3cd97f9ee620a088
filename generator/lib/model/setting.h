/* SPDX-License-Identifier: MIT */
#pragma once

#include "sandbox.h"

/* The CLONE_* flags that RestrictNamespaces= knows. */
uint64_t namespace_flags_all(unsigned version);

/* Whether a value that is written or loaded restricts or grants anything. */
bool setting_asks_for_something(const Directive *d, const Setting *setting, unsigned version);

void setting_clear(Setting *setting);

/* "yes" for the words that mean the same. */
const char *choice_canonical(const char *word);

/* The number of items in a list. */
size_t setting_length(const Setting *setting);
