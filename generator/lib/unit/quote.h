/* SPDX-License-Identifier: MIT */

/* Quotes a path or a word for a line of a unit file. */

#pragma once

#include "generator/lib/basic/text.h"

/* What the parser that will read the text gives a meaning to. */
typedef enum QuoteFlags {
        QUOTE_PERCENT = 1 << 0,   /* It expands specifiers: 100%% */
        QUOTE_SPACES = 1 << 1,    /* It splits at spaces, and knows quotes: "a b" */
        QUOTE_BACKSLASH = 1 << 2, /* It splits at spaces, and may know only backslashes: a\ b */
        QUOTE_COLON = 1 << 3,     /* It splits at colons: a\:b */

        QUOTE_WORD = QUOTE_PERCENT | QUOTE_SPACES, /* of ReadWritePaths= or ExecStart= */
        QUOTE_FIELD = QUOTE_WORD | QUOTE_COLON,    /* of BindPaths=, MountImages= or StateDirectory= */
} QuoteFlags;

/* No quoting protects a line break or invalid UTF-8. For text that may have one, use model/to-text.h. */
void buffer_add_unit_word(Buffer *b, const char *s, QuoteFlags flags);
char *quote_unit_word(const char *s, QuoteFlags flags);
