/* SPDX-License-Identifier: MIT */

/* Finds the word that a typo was meant to be. */

#pragma once

#include "text.h"

/* Typing mistakes between two words: insertions, deletions, changes and swaps. Letter case is free. Words
 * too long to be a name, or too unlike in length, are far from each other. */
size_t edit_distance(const char *a, const char *b);

/* The word of a space-separated list that is nearest, if it is near enough to be what was meant. */
char *nearest_word(const char *word, const char *list);

/* How many mistakes a word of this length can have and still be recognized. */
size_t typo_allowance(const char *word);
