/* SPDX-License-Identifier: MIT */

/* The inverse of next_word() and specifiers_resolve(). */

#include "quote.h"

static bool needs_backslash(char c, QuoteFlags flags) {
        if (c == '\\')
                return flags & (QUOTE_SPACES | QUOTE_BACKSLASH | QUOTE_COLON);
        if (c == '"')
                return flags & (QUOTE_SPACES | QUOTE_BACKSLASH);
        if (c == ':')
                return flags & QUOTE_COLON;
        return (flags & QUOTE_BACKSLASH) && strchr(WHITESPACE "'", c);
}

void buffer_add_unit_word(Buffer *b, const char *s, QuoteFlags flags) {
        const char *quote = (flags & QUOTE_SPACES) && strpbrk(s, WHITESPACE "'") ? "\"" : "";

        buffer_add(b, quote);
        for (; *s; s++)
                /* While systemd cuts a list of tuples into words, a backslash does not protect a quote. */
                if (*s == '"' && (flags & QUOTE_SPACES) && (flags & QUOTE_COLON))
                        buffer_addf(b, "%s'\"'%s", quote, quote);
                else if (*s == '%' && (flags & QUOTE_PERCENT))
                        buffer_add(b, "%%");
                else {
                        buffer_add(b, needs_backslash(*s, flags) ? "\\" : "");
                        buffer_add_bytes(b, s, 1);
                }
        buffer_add(b, quote);
}

char *quote_unit_word(const char *s, QuoteFlags flags) {
        Buffer b = { 0 };

        buffer_add_unit_word(&b, s, flags);
        return buffer_finish(&b);
}
