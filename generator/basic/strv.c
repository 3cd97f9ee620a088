/* SPDX-License-Identifier: MIT */

#include "strv.h"

void strv_consume(Strv *l, char *s) {
        ARRAY_APPEND(l->items, l->n, s);
}

void strv_add(Strv *l, const char *s) {
        strv_consume(l, xstrdup(s));
}

const char *strv_keep(Strv *l, char *s) {
        strv_consume(l, s);
        return s;
}

void strv_add_unique(Strv *l, const char *s) {
        if (!strv_contains(l, s))
                strv_add(l, s);
}

void strv_done(Strv *l) {
        STRV_FOREACH(s, l)
                free(*s);
        free(TAKE(*l).items);
}

bool strv_contains(const Strv *l, const char *s) {
        STRV_FOREACH(item, l)
                if (streq(*item, s))
                        return true;
        return false;
}

static int compare_strings(const void *a, const void *b) {
        return strcmp(*(char *const *) a, *(char *const *) b);
}

void strv_sort(Strv *l) {
        array_sort(l->items, l->n, sizeof(char *), compare_strings);
}

char *strv_join(const Strv *l, const char *separator) {
        Buffer b = { 0 };

        STRV_FOREACH(s, l) {
                if (s != l->items)
                        buffer_add(&b, separator);
                buffer_add(&b, *s);
        }
        return buffer_finish(&b);
}

const char *strv_get(const Strv *l, size_t i) {
        return i < l->n ? l->items[i] : "";
}

void strv_split(Strv *l, const char *s, const char *separators) {
        while (*(s += strspn(s, separators))) {
                size_t n = strcspn(s, separators);

                strv_consume(l, xstrndup(s, n));
                s += n;
        }
}

int strv_split_words(Strv *l, const char *s) {
        while (*(s += strspn(s, WHITESPACE))) {
                _cleanup_(buffer_done) Buffer word = { 0 };
                char quote = '\0';

                for (; *s && (quote || !strchr(WHITESPACE, *s)); s++)
                        if (*s == '\\') {
                                if (*++s == '\0')
                                        return -EINVAL;
                                buffer_add_bytes(&word, s, 1);
                        } else if (*s == quote)
                                quote = '\0';
                        else if (!quote && (*s == '"' || *s == '\''))
                                quote = *s;
                        else
                                buffer_add_bytes(&word, s, 1);

                if (quote)
                        return -EINVAL;
                strv_consume(l, buffer_finish(&word));
        }
        return 0;
}
