/* SPDX-License-Identifier: MIT */

/* Decodes UTF-8, and writes and reads \xNN escapes. */

#include "escape.h"

/* Returns the length of the character at s, or 0 if it is not valid. */
static size_t utf8_decode(const char *s, uint32_t *ret) {
        static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
        const uint8_t *bytes = (const uint8_t *) s;

        *ret = bytes[0];
        if (bytes[0] < 0x80)
                return 1;
        if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
                return 0;

        size_t n = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
        uint32_t c = bytes[0] & (0x7fU >> n);
        for (size_t i = 1; i < n; i++) {
                if ((bytes[i] & 0xc0) != 0x80)
                        return 0;
                c = c << 6 | (bytes[i] & 0x3fU);
        }

        bool surrogate = c >= 0xd800 && c <= 0xdfff;
        bool noncharacter = (c >= 0xfdd0 && c <= 0xfdef) || (c & 0xfffe) == 0xfffe;
        *ret = c;
        return c < smallest[n] || c > 0x10ffff || surrogate || noncharacter ? 0 : n;
}

bool utf8_is_valid(const char *s) {
        uint32_t c;

        for (size_t n; *s; s += n)
                if ((n = utf8_decode(s, &c)) == 0)
                        return false;
        return true;
}

static bool is_printable(uint32_t c) {
        /* No-break spaces, zero-width and direction marks would hide the very mistake being reported. */
        return c >= ' ' && !(c >= 0x7f && c <= 0xa0) && !(c >= 0x2000 && c <= 0x200f) &&
                !(c >= 0x2028 && c <= 0x202f) && !(c >= 0x2060 && c <= 0x2069) && c != 0xfeff;
}

static size_t printable_length(const char *s) {
        size_t length = 0;
        uint32_t c;

        for (size_t n; (n = utf8_decode(s + length, &c)) > 0 && is_printable(c);)
                length += n;
        return length;
}

char *escape_unprintable(const char *s) {
        Buffer b = { 0 };

        while (*s) {
                size_t n = printable_length(s);

                if (n > 0) {
                        buffer_add_bytes(&b, s, n);
                        s += n;
                } else
                        buffer_addf(&b, "\\x%02x", (uint8_t) *s++);
        }
        return buffer_finish(&b);
}

void buffer_add_quoted(Buffer *b, const char *s) {
        if (!isempty(s) && in_charset(s, ALPHANUMERIC "/._-+:@=,~")) {
                buffer_add(b, s);
                return;
        }

        buffer_add(b, "\"");
        for (; *s; s++)
                if (*s == '"' || *s == '\\')
                        buffer_addf(b, "\\%c", *s);
                else if ((uint8_t) *s < ' ' || (uint8_t) *s > '~')
                        buffer_addf(b, "\\x%02x", (uint8_t) *s);
                else
                        buffer_add_bytes(b, s, 1);
        buffer_add(b, "\"");
}

int unquote_word(const char **p, char **ret) {
        _cleanup_(buffer_done) Buffer b = { 0 };
        const char *s = *p + strspn(*p, " ");

        if (*s == '\0')
                return 0;

        if (*s != '"') {
                *p = s + strcspn(s, " ");
                *ret = xstrndup(s, (size_t) (*p - s));
                return 1;
        }

        for (s++; *s != '"'; s++) {
                char c = *s;

                if (c == '\\' && s[1] == 'x' && strspn(s + 2, DIGITS "abcdef") >= 2) {
                        c = (char) strtoul((const char[]){ s[2], s[3], '\0' }, NULL, 16);
                        s += 3;
                } else if (c == '\\')
                        c = *++s;

                if (c == '\0')
                        return -EBADMSG;
                buffer_add_bytes(&b, &c, 1);
        }

        *p = s + 1;
        *ret = buffer_finish(&b);
        return 1;
}
