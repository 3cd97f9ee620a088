/* SPDX-License-Identifier: MIT */

#include "table.h"

Record *table_ensure(Table *t, const char *key) {
        void **slot = map_ensure(&t->by_key, key);

        if (!*slot) {
                Record *record = *slot = xcalloc(1, sizeof(Record));

                record->key = xstrdup(key);
                ARRAY_APPEND(t->records, t->n_records, record);
        }
        return *slot;
}

void record_clear(Record *record) {
        FOREACH_ROW(row, record)
                strv_done(row);
        free(TAKE(record->rows));
        record->n_rows = 0;
}

void table_add_row(Table *t, const char *key, Strv *row) {
        Record *record = table_ensure(t, key);

        ARRAY_APPEND(record->rows, record->n_rows, TAKE(*row));
}

void table_add_fields(Table *t, const char *key, const char *const *fields) {
        Strv row = { 0 };

        for (; *fields; fields++)
                strv_add(&row, *fields);
        table_add_row(t, key, &row);
}

void table_add_copy(Table *t, const char *key, const Strv *row) {
        Strv copy = { 0 };

        STRV_FOREACH(field, row)
                strv_add(&copy, *field);
        table_add_row(t, key, &copy);
}

void table_addf(Table *t, const char *key, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *field = xvformat(format, ap);
        va_end(ap);
        table_add(t, key, field);
}

void table_done(Table *t) {
        FOREACH_ARRAY(record, t->records, t->n_records) {
                record_clear(*record);
                free((*record)->key);
                free(*record);
        }
        map_done(&t->by_key);
        free(TAKE(*t).records);
}

bool table_has(const Table *t, const char *key) {
        return map_contains(&t->by_key, key);
}

const Record *table_record(const Table *t, const char *key) {
        static const Record empty;

        return map_get(&t->by_key, key) ?: &empty;
}

const Strv *table_row(const Table *t, const char *key) {
        static const Strv empty;
        const Record *record = table_record(t, key);

        return record->n_rows > 0 ? record->rows : &empty;
}

const char *table_get(const Table *t, const char *key) {
        return strv_get(table_row(t, key), 0);
}

bool table_is(const Table *t, const char *key, const char *value) {
        return streq(table_get(t, key), value);
}

uint64_t row_get_u64(const Strv *row, size_t i) {
        uint64_t value;

        return parse_u64(strv_get(row, i), 10, &value) < 0 ? UINT64_MAX : value;
}

uint64_t table_get_u64(const Table *t, const char *key) {
        return row_get_u64(table_row(t, key), 0);
}
