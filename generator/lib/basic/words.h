/* SPDX-License-Identifier: MIT */

/* Cuts a setting's value into words. */

#pragma once

#include "text.h"

/* Each of systemd's parsers cuts its value with another mix of these. */
typedef enum WordFlags {
        WORD_UNQUOTE = 1 << 0,      /* Quotes group. Otherwise they are ordinary characters. */
        WORD_KEEP_QUOTES = 1 << 1,  /* They group, and stay in the word. */
        WORD_KEEP_ESCAPES = 1 << 2, /* A backslash stays before the character that it protects. */
        WORD_KEEP_EMPTY = 1 << 3,   /* Two separators in a row have an empty word between them. */
        WORD_RELAX = 1 << 4, /* The end of the text closes a quote, and a last backslash is dropped. */
} WordFlags;

/* Takes the next word from *p, which is NULL after the last. Returns 1, 0 at the end, or -EINVAL for an
 * unclosed quote or a backslash with nothing after it. */
int next_word(const char **p, const char *separators, WordFlags flags, char **ret);
