/* SPDX-License-Identifier: MIT */

/* A list of strings, as an array that doubles. */

#include "strv.h"
#include "words.h"

void strv_consume(Strv *l, char *s) {
        ARRAY_APPEND(l->items, l->n, s);
}

void strv_add(Strv *l, const char *s) {
        strv_consume(l, xstrdup(s));
}

void strv_borrow(Strv *l, const char *s) {
        l->borrows = true;
        ARRAY_APPEND(l->items, l->n, (char *) s);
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
        if (!l->borrows)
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

uint64_t strv_get_u64(const Strv *l, size_t i) {
        uint64_t value;

        return parse_u64(strv_get(l, i), 10, &value) < 0 ? UINT64_MAX : value;
}

void strv_split(Strv *l, const char *s, const char *separators) {
        while (*(s += strspn(s, separators))) {
                size_t n = strcspn(s, separators);

                strv_consume(l, xstrndup(s, n));
                s += n;
        }
}

int strv_split_words(Strv *l, const char *s) {
        char *word;
        int r;

        while ((r = next_word(&s, WHITESPACE, WORD_UNQUOTE, &word)) > 0)
                strv_consume(l, word);
        return r;
}
