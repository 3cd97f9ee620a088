/* SPDX-License-Identifier: MIT */

/* Compares, parses, hashes and builds strings. */

#include "text.h"

const char *startswith(const char *s, const char *prefix) {
        for (; *prefix; prefix++, s++)
                if (*s != *prefix)
                        return NULL;
        return s;
}

const char *endswith(const char *s, const char *suffix) {
        size_t length = strlen(s), n = strlen(suffix);

        return length >= n && streq(s + length - n, suffix) ? s + length - n : NULL;
}

bool string_in(const char *s, const char *const *set) {
        for (; *set; set++)
                if (streq(s, *set))
                        return true;
        return false;
}

bool word_in(const char *word, const char *list) {
        size_t n = strlen(word);

        if (n == 0 || strchr(word, ' '))
                return false;

        for (const char *p = list; (p = strstr(p, word)); p++)
                if ((p == list || p[-1] == ' ') && (p[n] == ' ' || p[n] == '\0'))
                        return true;
        return false;
}

char *strip_whitespace(char *s) {
        s += strspn(s, WHITESPACE);

        size_t n = strlen(s);
        while (n > 0 && strchr(WHITESPACE, s[n - 1]))
                n--;
        s[n] = '\0';
        return s;
}

int parse_boolean(const char *s) {
        FOREACH_STRING(spelling, "yes", "true", "on", "1", "y", "t")
                if (strcaseeq(s, spelling))
                        return 1;
        FOREACH_STRING(spelling, "no", "false", "off", "0", "n", "f")
                if (strcaseeq(s, spelling))
                        return 0;
        return -EINVAL;
}

int parse_u64(const char *s, int base, uint64_t *ret) {
        char *end;

        if (s[strspn(s, WHITESPACE)] == '-')
                return -ERANGE;

        errno = 0;
        unsigned long long value = strtoull(s, &end, base);
        if (errno != 0)
                return negative_errno();
        if (end == s || *end != '\0')
                return -EINVAL;

        *ret = value;
        return 0;
}

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
        FOREACH_ARRAY(byte, (const uint8_t *) data, size)
                hash = (hash ^ *byte) * UINT64_C(0x100000001b3);
        return hash;
}

uint64_t hash_string(uint64_t hash, const char *s) {
        return hash_bytes(hash, s, strlen(s) + 1);
}

void buffer_add_bytes(Buffer *b, const char *bytes, size_t n) {
        if (!b->text || b->length + n >= b->capacity) {
                b->capacity = MAX(b->capacity * 2, b->length + n + 32);
                b->text = xrealloc(b->text, b->capacity, 1);
        }

        memcpy(b->text + b->length, bytes, n);
        b->length += n;
        b->text[b->length] = '\0';
}

void buffer_add(Buffer *b, const char *s) {
        buffer_add_bytes(b, s, strlen(s));
}

void buffer_addf(Buffer *b, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *s = xvformat(format, ap);
        va_end(ap);
        buffer_add(b, s);
}

char *buffer_finish(Buffer *b) {
        return TAKE(*b).text ?: xstrdup("");
}

void buffer_done(Buffer *b) {
        free(TAKE(*b).text);
}
