/* SPDX-License-Identifier: MIT */

/* Strings, and a buffer to build them in. */

#pragma once

#include <string.h>

#include "alloc.h"

#define WHITESPACE " \t\n\r"
#define DIGITS "0123456789"
#define LOWERCASE "abcdefghijklmnopqrstuvwxyz"
#define UPPERCASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ALPHANUMERIC LOWERCASE UPPERCASE DIGITS

/* Most calls search a table, where the first letter spares the call to libc. */
static inline bool streq(const char *a, const char *b) {
        return a[0] == b[0] && strcmp(a, b) == 0;
}

static inline bool strcaseeq(const char *a, const char *b) {
        return strcasecmp(a, b) == 0;
}

static inline bool isempty(const char *s) {
        return !s || s[0] == '\0';
}

static inline bool in_charset(const char *s, const char *charset) {
        return s[strspn(s, charset)] == '\0';
}

static inline const char *yes_no(bool b) {
        return b ? "yes" : "no";
}

/* Return the rest after the prefix, or the suffix within s. NULL if there is no match. */
const char *startswith(const char *s, const char *prefix);
const char *endswith(const char *s, const char *suffix);

bool string_in(const char *s, const char *const *set);
#define STR_IN_SET(s, ...) string_in(s, STRINGS(__VA_ARGS__))

/* Whether a space-separated list has this word. */
bool word_in(const char *word, const char *list);

char *strip_whitespace(char *s);

/* systemd's spellings: 1, 0 or -EINVAL. */
int parse_boolean(const char *s);
int parse_u64(const char *s, int base, uint64_t *ret);

/* FNV-1a. It tells accidents apart and is no defence against forgery. */
#define HASH_INIT UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);
uint64_t hash_string(uint64_t hash, const char *s);

/* A growing string. Its text is NULL until something is added. */
typedef struct Buffer {
        char *text;
        size_t length;
        size_t capacity;
} Buffer;

void buffer_add_bytes(Buffer *b, const char *bytes, size_t n);
void buffer_add(Buffer *b, const char *s);
void buffer_addf(Buffer *b, const char *format, ...) _printf_(2, 3);
char *buffer_finish(Buffer *b) __attribute__((returns_nonnull));
void buffer_done(Buffer *b);
