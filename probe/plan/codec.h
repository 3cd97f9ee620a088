/* SPDX-License-Identifier: MIT */

/* Writes a struct as lines of text and reads it back, by a list of its fields. */

#pragma once

#include "generator/lib/basic/strv.h"

/* The lines are:
 *
 *     Name=flag field=value ...          the plain fields, but for those that are zero or empty
 *     Name.words=one two ...             a Strv
 *     Name.list=flag field=value ...     an element of an array, whose fields are all plain */

typedef enum FieldType {
        FIELD_BOOL,
        FIELD_INT,
        FIELD_UNSIGNED,
        FIELD_U64,
        FIELD_STRING,
        FIELD_ADDRESS, /* 16 bytes */
        FIELD_WORDS,
        FIELD_LIST,
} FieldType;

/* A list of these ends with one that has no name. */
typedef struct Field Field;
struct Field {
        const char *name;
        FieldType type;
        size_t offset;
        const char *(*name_of)(unsigned value); /* For an enum. NULL past its end. */
        const Field *element_fields;
        size_t element_size;
        size_t count_offset;
};

/* clang-format off */
#define FIELD_AS(label, Type, member) {                                                 \
        .name = (label),                                                                \
        .offset = offsetof(Type, member),                                               \
        .type = _Generic(((Type *) NULL)->member,                                       \
                         bool: FIELD_BOOL, int: FIELD_INT, unsigned: FIELD_UNSIGNED,    \
                         uint64_t: FIELD_U64, const char *: FIELD_STRING,               \
                         uint8_t *: FIELD_ADDRESS, Strv: FIELD_WORDS),                  \
}
#define FIELD(Type, member) FIELD_AS(#member, Type, member)
#define ENUM_FIELD(Type, member, function)                                              \
        { .name = #member, .offset = offsetof(Type, member), .type = FIELD_UNSIGNED, .name_of = (function) }
#define LIST_FIELD(Type, member, fields) {                                              \
        .name = #member,                                                                \
        .offset = offsetof(Type, member),                                               \
        .type = FIELD_LIST,                                                             \
        .element_fields = (fields),                                                     \
        .element_size = sizeof(*((Type *) NULL)->member),                               \
        .count_offset = offsetof(Type, n_##member),                                     \
}
/* clang-format on */

/* Makes every string "", and leaves the rest alone. */
void codec_init(const Field *fields, void *object);

void codec_write(Buffer *b, const char *name, const Field *fields, const void *object);

/* Reads one line: "member" is what follows the dot, or NULL, and "text" what follows the "=". The strings go
 * to the pool. -EBADMSG if it does not fit the fields. */
int codec_read(const Field *fields, void *object, const char *member, const char *text, Strv *pool);
