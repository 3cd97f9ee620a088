/* SPDX-License-Identifier: MIT */

/* Handles the quotes and backslashes of one word. */

#include "words.h"

static const char *skip_separators(const char *s, const char *separators) {
        s += strspn(s, separators);
        return *s ? s : NULL;
}

int next_word(const char **p, const char *separators, WordFlags flags, char **ret) {
        _cleanup_(buffer_done) Buffer word = { 0 };
        const char *s = *p && !(flags & WORD_KEEP_EMPTY) ? skip_separators(*p, separators) : *p;
        char quote = '\0';

        *p = *ret = NULL;
        if (!s)
                return 0;

        for (; *s && (quote || !strchr(separators, *s)); s++) {
                bool keep = true;

                if (*s == '\\') {
                        if (flags & WORD_KEEP_ESCAPES)
                                buffer_add_bytes(&word, s, 1);
                        if (*++s == '\0' && !(flags & WORD_RELAX))
                                return -EINVAL;
                        if (*s == '\0')
                                break;
                } else if (quote ? *s == quote :
                                   (flags & (WORD_UNQUOTE | WORD_KEEP_QUOTES)) && strchr("\"'", *s)) {
                        quote = (char) (quote ? '\0' : *s);
                        keep = flags & WORD_KEEP_QUOTES;
                }

                if (keep)
                        buffer_add_bytes(&word, s, 1);
        }
        if (quote && !(flags & WORD_RELAX))
                return -EINVAL;

        if (*s)
                *p = flags & WORD_KEEP_EMPTY ? s + 1 : skip_separators(s, separators);
        *ret = buffer_finish(&word);
        return 1;
}
