/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/basic/map.h"
#include "generator/unit/scope.h"
#include "probe/finding/report.h"

/* The report of a unit's last start. */
typedef struct PastReport {
        Report report;
        size_t counts[STATUS_FAIL + 1]; /* From the summary, because LogLevelMax= may have dropped lines. */
        uint64_t time_usec;             /* 0 if there is none */
} PastReport;

typedef struct History {
        Map units;
} History;

/* Reports that came through standard error under a unit's own SyslogIdentifier= are found only with
 * all_streams. Says why it failed. */
int history_read(Scope scope, const char *boot, bool all_streams, History *ret);
void history_done(History *history);

void history_list(const History *history, Strv *ret);
PastReport *history_find(const History *history, const char *unit);
