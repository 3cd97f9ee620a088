/* SPDX-License-Identifier: MIT */

/* Keeps a copy of each counted record, from which to make an event for the repeats that were not sent. */

#include "repeats.h"
#include "decode.h"
#include "generator/lib/basic/text.h"

/* At either bound all are settled and forgotten, which leaves the kernel room for new tallies. */
#define RECORDS_MAX (REPEATS_MAX / 2)
#define BYTES_MAX (2 << 20)

#define ALL_PROCESSES UINT32_MAX

typedef struct Due {
        Record *record;
        uint64_t count;
} Due;

static int compare_time(const void *a, const void *b) {
        return CMP(((const Due *) a)->record->nsec, ((const Due *) b)->record->nsec);
}

static bool is_of(const Record *r, uint32_t pid) {
        return pid == ALL_PROCESSES || r->actor.pid == pid;
}

static void forget(Repeats *repeats, uint32_t pid) {
        size_t n = 0;

        FOREACH_ARRAY(r, repeats->records, repeats->n_records)
                if (is_of(*r, pid)) {
                        repeats->n_bytes -= (*r)->size;
                        free(*r);
                } else
                        repeats->records[n++] = *r;
        repeats->n_records = n;
}

static void settle(Repeats *repeats, uint32_t pid, bool for_good, EventHandler handler, void *userdata) {
        _cleanup_free_ Due *due = NULL;
        size_t n_due = 0;

        FOREACH_ARRAY(slot, repeats->records, repeats->n_records) {
                Record *r = *slot;
                Tally tally;

                if (!is_of(r, pid) || repeats->read_tally(r->key, for_good, &tally, repeats->userdata) < 0 ||
                    tally.total <= r->total)
                        continue;
                ARRAY_APPEND(due, n_due, (Due){ r, tally.total - r->total });
                r->total = tally.total;
                r->nsec = tally.last_nsec;
        }

        array_sort(due, n_due, sizeof(Due), compare_time);
        FOREACH_ARRAY(d, due, n_due)
                record_hand_over(d->record, d->count, handler, userdata);
        if (for_good)
                forget(repeats, pid);
}

static void take_repeat(Repeats *repeats, const Record *record, EventHandler handler, void *userdata) {
        /* If we do not have it, it was counted when it was forgotten. */
        FOREACH_ARRAY(r, repeats->records, repeats->n_records)
                if ((*r)->key == record->key && (*r)->total < record->total) {
                        record_hand_over(record, record->total - (*r)->total, handler, userdata);
                        (*r)->total = record->total;
                }
}

void repeats_take(Repeats *repeats, const Record *record, EventHandler handler, void *userdata) {
        if (record->is_repeat) {
                take_repeat(repeats, record, handler, userdata);
                return;
        }

        if (record->kind == EVENT_EXIT)
                settle(repeats, record->actor.pid, /* for_good= */ true, handler, userdata);
        if (record->key) {
                size_t size = sizeof(Record) + record->size;
                Record *copy = memcpy(xcalloc(1, size), record, size);

                if (repeats->n_records >= RECORDS_MAX || repeats->n_bytes >= BYTES_MAX)
                        settle(repeats, ALL_PROCESSES, /* for_good= */ true, handler, userdata);
                if (!repeats->records)
                        repeats->records = xcalloc(RECORDS_MAX, sizeof(Record *));
                copy->total = 1;
                repeats->records[repeats->n_records++] = copy;
                repeats->n_bytes += record->size;
        }
        record_hand_over(record, 1, handler, userdata);
}

void repeats_flush(Repeats *repeats, EventHandler handler, void *userdata) {
        settle(repeats, ALL_PROCESSES, /* for_good= */ false, handler, userdata);
}

void repeats_done(Repeats *repeats) {
        forget(repeats, ALL_PROCESSES);
        free(repeats->records);
}
