/* SPDX-License-Identifier: MIT */

/* Logs findings about a running service under that service's name. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/unit/scope.h"

typedef struct FindingLog {
        Scope scope;
        const char *unit;
        const char *identifier;
        const char *message_id;
        bool names_unit; /* in the text too, for a sender that reports on many */
} FindingLog;

/* The fields are "NAME=value", and the entry's own are added to them. */
int finding_log_send(const FindingLog *log, int priority, const char *text, Strv *fields);

/* For a WARN or a FAIL. */
int finding_log_finding(const FindingLog *log, const Finding *f);
