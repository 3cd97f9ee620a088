/* SPDX-License-Identifier: MIT */

/* The last reports that the journal has of each unit. */

#pragma once

#include "generator/lib/unit/scope.h"
#include "log-entry.h"

/* A report in the journal. Its strings are NULL where they are unknown. */
typedef struct PastReport {
        Report report;
        size_t counts[STATUS_FAIL + 1]; /* From the summary, because LogLevelMax= may have dropped lines. */
        uint64_t time_usec;             /* 0 if there is no report */
        char *invocation; /* of the service. The hook's report has none until a start follows. */
        char *stamp;
        char *mode;
} PastReport;

bool past_report_failed(const PastReport *past);

/* What the journal has of one unit in one boot. */
typedef struct UnitHistory {
        PastReport start;      /* The last report of a start, which need not be the last start. */
        PastReport inspection; /* The timer's last report. */
        char *invocation;      /* The last that the manager announced, or NULL. */
} UnitHistory;

typedef struct History {
        Scope scope;
        uid_t user; /* whose manager it is, or 0 for the caller's */
        Map units;
} History;

/* Entries must come in the journal's order. */
void history_add_entry(History *history, const LogEntry *e);

/* Reports that came through standard error under a unit's own SyslogIdentifier= are found only with
 * all_streams. Says why it failed. */
int history_read(History *history, const char *boot, bool all_streams);
void history_done(History *history);

/* The units that have a report of a start. */
void history_list(const History *history, Strv *ret);

/* Never NULL. */
UnitHistory *history_of(History *history, const char *unit);
