/* SPDX-License-Identifier: MIT */
#pragma once

#include "map.h"
#include "strv.h"

/* All that is said under one key: a row for each element of a list, a field for each member of a struct. */
typedef struct Record {
        char *key;
        Strv *rows;
        size_t n_rows;
} Record;

/* Records in the order of their first row. */
typedef struct Table {
        Record **records;
        size_t n_records;
        Map by_key;
} Table;

#define FOREACH_ROW(row, record) FOREACH_ARRAY(row, (record)->rows, (record)->n_rows)

/* The key's record, created without rows if it is new. */
Record *table_ensure(Table *t, const char *key);
void record_clear(Record *record);

/* Takes the row's fields over. */
void table_add_row(Table *t, const char *key, Strv *row);
void table_add_fields(Table *t, const char *key, const char *const *fields);
#define table_add(t, key, ...) table_add_fields(t, key, STRINGS(__VA_ARGS__))
void table_addf(Table *t, const char *key, const char *format, ...) _printf_(3, 4);
void table_add_copy(Table *t, const char *key, const Strv *row);
void table_done(Table *t);

bool table_has(const Table *t, const char *key);

/* None of these returns NULL: what is missing is empty. */
const Record *table_record(const Table *t, const char *key);
const Strv *table_row(const Table *t, const char *key);
const char *table_get(const Table *t, const char *key);
bool table_is(const Table *t, const char *key, const char *value);

/* UINT64_MAX, systemd's "unset", for what is missing. */
uint64_t table_get_u64(const Table *t, const char *key);
uint64_t row_get_u64(const Strv *row, size_t i);
