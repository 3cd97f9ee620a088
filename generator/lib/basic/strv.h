/* SPDX-License-Identifier: MIT */

/* Lists of strings. */

#pragma once

#include "text.h"

/* A list that owns its strings, unless strv_borrow() filled it. */
typedef struct Strv {
        char **items;
        size_t n;
        bool borrows;
} Strv;

#define STRV_FOREACH(s, strv) FOREACH_ARRAY(s, (strv)->items, (strv)->n)

void strv_consume(Strv *l, char *s);
void strv_add(Strv *l, const char *s);

/* Appends without a copy, to a list that gets all its strings this way and ends before they do. */
void strv_borrow(Strv *l, const char *s);

/* Consumes a string and returns it, for a list that owns the strings of some other structure. */
const char *strv_keep(Strv *l, char *s);
void strv_add_unique(Strv *l, const char *s);
void strv_done(Strv *l);

bool strv_contains(const Strv *l, const char *s);
void strv_sort(Strv *l);
char *strv_join(const Strv *l, const char *separator);

/* Past the end there are empty strings, so that a short row from a plan cannot crash its reader. */
const char *strv_get(const Strv *l, size_t i);

/* UINT64_MAX for what is missing, or no decimal number. */
uint64_t strv_get_u64(const Strv *l, size_t i);

/* Appends the non-empty pieces between separators. */
void strv_split(Strv *l, const char *s, const char *separators);

/* Appends the words of a unit file's list: quotes group, and a backslash protects the next character. With
 * an unclosed quote it returns -EINVAL and, like systemd, keeps the words before it. */
int strv_split_words(Strv *l, const char *s);
