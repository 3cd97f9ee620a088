/* SPDX-License-Identifier: MIT */

/* One entry of the journal, and the finding or the summary in it. */

#pragma once

#include <systemd/sd-journal.h>

#include "generator/lib/basic/map.h"
#include "generator/lib/finding/report.h"

/* journald stamps a line of standard error when it reads it, which may be after the manager's "Started". */
#define LATENESS_USEC UINT64_C(2000000)

typedef struct LogEntry {
        Map fields;
        uint64_t realtime_usec;
        uint64_t monotonic_usec;
} LogEntry;

/* Takes "NAME=value". Of a field that comes twice, the first counts. */
void log_entry_add(LogEntry *e, const char *field, size_t size);
void log_entry_load(sd_journal *j, LogEntry *ret);
void log_entry_done(LogEntry *e);

/* "" if it lacks the field. */
const char *log_entry_get(const LogEntry *e, const char *name);
bool log_entry_is(const LogEntry *e, const char *name, const char *value);

/* Whether the message begins like a line of a report. */
bool message_is_report_line(const char *message);

/* These return whether the entry is what they read. */
bool log_entry_read_finding(const LogEntry *e, Report *report);
bool log_entry_read_summary(const LogEntry *e, size_t counts[static STATUS_FAIL + 1]);
