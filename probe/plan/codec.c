/* SPDX-License-Identifier: MIT */

/* Walks a list of fields to format and parse the struct that it describes. */

#include <arpa/inet.h>
#include <inttypes.h>
#include <limits.h>

#include "codec.h"
#include "generator/lib/basic/escape.h"

#define FOREACH_FIELD(f, fields) for (const Field *f = (fields); f->name; f++)
#define AT(type, object, offset) ((type *) ((char *) (object) + (offset)))

void codec_init(const Field *fields, void *object) {
        FOREACH_FIELD(f, fields)
                if (f->type == FIELD_STRING)
                        *AT(const char *, object, f->offset) = "";
}

/* NULL for a field that is left out. */
static char *format_value(const Field *f, const void *p) {
        char address[INET6_ADDRSTRLEN];

        switch (f->type) {
        case FIELD_BOOL:
                return *(const bool *) p ? xstrdup("") : NULL;
        case FIELD_INT:
                return *(const int *) p != 0 ? xformat("=%d", *(const int *) p) : NULL;
        case FIELD_UNSIGNED:
                if (f->name_of && !isempty(f->name_of(*(const unsigned *) p)))
                        return xformat("=%s", f->name_of(*(const unsigned *) p));
                return *(const unsigned *) p != 0 ? xformat("=%u", *(const unsigned *) p) : NULL;
        case FIELD_U64:
                return *(const uint64_t *) p != 0 ? xformat("=%" PRIu64, *(const uint64_t *) p) : NULL;
        case FIELD_STRING:
                return isempty(*(const char *const *) p) ? NULL : xformat("=%s", *(const char *const *) p);
        case FIELD_ADDRESS:
                return xformat("=%s", inet_ntop(AF_INET6, p, address, sizeof(address)));
        default:
                return NULL;
        }
}

static void add_word(Buffer *b, const char *word) {
        if (b->length > 0)
                buffer_add(b, " ");
        buffer_add_quoted(b, word);
}

static char *format_plain_fields(const Field *fields, const void *object) {
        Buffer b = { 0 };

        FOREACH_FIELD(f, fields) {
                _cleanup_free_ char *value = format_value(f, AT(void, object, f->offset));
                _cleanup_free_ char *word = value ? xformat("%s%s", f->name, value) : NULL;

                if (word)
                        add_word(&b, word);
        }
        return buffer_finish(&b);
}

void codec_write(Buffer *b, const char *name, const Field *fields, const void *object) {
        _cleanup_free_ char *plain = format_plain_fields(fields, object);

        if (!isempty(plain))
                buffer_addf(b, "%s=%s\n", name, plain);

        FOREACH_FIELD(f, fields) {
                _cleanup_(buffer_done) Buffer words = { 0 };

                if (f->type == FIELD_WORDS)
                        STRV_FOREACH(word, AT(Strv, object, f->offset))
                                add_word(&words, *word);
                if (words.text)
                        buffer_addf(b, "%s.%s=%s\n", name, f->name, words.text);

                for (size_t i = 0; f->type == FIELD_LIST && i < *AT(size_t, object, f->count_offset); i++) {
                        _cleanup_free_ char *element = format_plain_fields(
                                f->element_fields, *AT(char *, object, f->offset) + i * f->element_size);

                        buffer_addf(b, "%s.%s=%s\n", name, f->name, element);
                }
        }
}

static const Field *find_field(const Field *fields, const char *name) {
        FOREACH_FIELD(f, fields)
                if (streq(f->name, name))
                        return f;
        return NULL;
}

static bool parse_enum(const Field *f, const char *value, unsigned *ret) {
        for (unsigned i = 0; f->name_of(i); i++)
                if (streq(f->name_of(i), value)) {
                        *ret = i;
                        return true;
                }
        return false;
}

static bool parse_value(const Field *f, const char *value, void *p, Strv *pool) {
        uint64_t n;

        if (!value != (f->type == FIELD_BOOL))
                return false;

        switch (f->type) {
        case FIELD_BOOL:
                *(bool *) p = true;
                return true;
        case FIELD_INT:
                if (parse_u64(startswith(value, "-") ?: value, 10, &n) < 0 || n > INT_MAX)
                        return false;
                *(int *) p = value[0] == '-' ? -(int) n : (int) n;
                return true;
        case FIELD_UNSIGNED:
                if (f->name_of)
                        return parse_enum(f, value, p);
                if (parse_u64(value, 10, &n) < 0 || n > UINT_MAX)
                        return false;
                *(unsigned *) p = (unsigned) n;
                return true;
        case FIELD_U64:
                return parse_u64(value, 10, p) >= 0;
        case FIELD_STRING:
                *(const char **) p = strv_keep(pool, xstrdup(value));
                return true;
        case FIELD_ADDRESS:
                return inet_pton(AF_INET6, value, p) > 0;
        default:
                return false;
        }
}

static int read_words(const char *text, Strv *words) {
        char *word;
        int r;

        while ((r = unquote_word(&text, &word)) > 0)
                strv_consume(words, word);
        return r;
}

static int read_plain_fields(const Field *fields, void *object, const char *text, Strv *pool) {
        _cleanup_(strv_done) Strv words = { 0 };

        int r = read_words(text, &words);
        if (r < 0)
                return r;

        STRV_FOREACH(word, &words) {
                char *value = *word;
                const Field *f = find_field(fields, strsep(&value, "="));

                if (!f || !parse_value(f, value, AT(void, object, f->offset), pool))
                        return -EBADMSG;
        }
        return 0;
}

int codec_read(const Field *fields, void *object, const char *member, const char *text, Strv *pool) {
        if (!member)
                return read_plain_fields(fields, object, text, pool);

        const Field *f = find_field(fields, member);
        if (f && f->type == FIELD_WORDS)
                return read_words(text, AT(Strv, object, f->offset));
        if (!f || f->type != FIELD_LIST)
                return -EBADMSG;

        char **array = AT(char *, object, f->offset);
        size_t *n = AT(size_t, object, f->count_offset);

        *array = array_make_room(*array, *n, f->element_size);
        void *element = memset(*array + (*n)++ * f->element_size, 0, f->element_size);
        codec_init(f->element_fields, element);
        return read_plain_fields(f->element_fields, element, text, pool);
}
