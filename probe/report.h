/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/basic/log.h"
#include "generator/basic/strv.h"

/* In the order of a report, so that "systemctl status" shows the FAILs. */
typedef enum Status {
        STATUS_PASS,
        STATUS_INFO,
        STATUS_WARN,
        STATUS_FAIL,
} Status;

const char *status_to_string(Status status);
int status_from_string(const char *s);

typedef struct Finding {
        Status status;
        char *name;      /* of the check, such as "protect_system" */
        char *directive; /* without the "=" */
        char *text;      /* one printable line */
} Finding;

typedef struct Report {
        Finding *findings;
        size_t n_findings;
} Report;

#define FOREACH_FINDING(f, report) FOREACH_ARRAY(f, (report)->findings, (report)->n_findings)

/* Findings that are about the check itself. No X-SandboxCheckIgnore= waives these. */
#define CHECK_NAME_OPT_IN "opt_in"
#define CHECK_NAME_PLAN "plan"

void report_add(Report *report, Status status, const char *name, const char *directive, const char *format,
                ...) _printf_(5, 6);
void report_done(Report *report);

/* Drops the PASSes of directives that also failed, waives the FAILs named in ignore, and sorts. */
void report_settle(Report *report, const Strv *ignore);

size_t report_count(const Report *report, Status status);
ExitStatus report_exit_status(const Report *report);

char *finding_format(const Finding *f);
char *report_format_summary(const Report *report);
