/* SPDX-License-Identifier: MIT */
#pragma once

#include <systemd/sd-journal.h>

#include "generator/basic/map.h"
#include "probe/finding/report.h"

/* One entry of the journal. */
typedef struct Entry {
        Map fields;
        uint64_t realtime_usec;
        uint64_t monotonic_usec;
} Entry;

/* Takes "NAME=value". Of a field that comes twice, the first counts. */
void entry_add(Entry *e, const char *field, size_t size);
void entry_load(sd_journal *j, Entry *ret);
void entry_done(Entry *e);

/* "" if it lacks the field. */
const char *entry_get(const Entry *e, const char *name);
bool entry_is(const Entry *e, const char *name, const char *value);

/* Whether the message begins like a line of a report. */
bool message_is_report_line(const char *message);

/* These return whether the entry is what they read. */
bool entry_read_finding(const Entry *e, Report *report);
bool entry_read_summary(const Entry *e, size_t counts[static STATUS_FAIL + 1]);
