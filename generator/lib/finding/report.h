/* SPDX-License-Identifier: MIT */

/* A finding, and the report that collects them. */

#pragma once

#include "code.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/strv.h"

/* In the order of a report, so that "systemctl status" shows the FAILs. */
typedef enum Status {
        STATUS_PASS,
        STATUS_INFO,
        STATUS_WARN,
        STATUS_FAIL,
} Status;

const char *status_to_string(Status status);
int status_from_string(const char *s);

/* In a report, each string is one printable line, and those from "path" on are NULL where there is none. */
typedef struct Finding {
        Status status;
        Code code;
        const char *name;      /* of the check, such as "protect_system" */
        const char *directive; /* without the "=" */
        const char *seen;
        const char *path; /* what it is about, as the service sees it */
        const char *file; /* the line that caused it */
        unsigned line;
        const char *fix;
        bool waived;  /* It was a FAIL. */
        bool implied; /* Its directive has no line of its own. */
        bool follows; /* It would be a FAIL, but has the same cause as the last one before it. */
} Finding;

typedef struct Report {
        Finding *findings;
        size_t n_findings;
        Strv strings;
} Report;

#define FOREACH_FINDING(f, report) FOREACH_ARRAY(f, (report)->findings, (report)->n_findings)

/* Findings that are about the check itself. No X-SandboxCheckIgnore= waives these. */
#define CHECK_NAME_OPT_IN "opt_in"
#define CHECK_NAME_PLAN "plan"

/* These copy the strings. A FAIL without a fix gets that of its code. The format gives "seen". */
void report_add_finding(Report *report, const Finding *f);
void report_addv(Report *report, const Finding *f, const char *format, va_list ap) _printf_(3, 0);
void report_add(Report *report, const Finding *f, const char *format, ...) _printf_(3, 4);
void report_done(Report *report);

/* Gives this place to the findings that no line caused, such as a missing directive. */
void report_place_findings(Report *report, const char *file, unsigned line);

/* By status, and otherwise as they were added. */
void report_sort(Report *report);

size_t report_count(const Report *report, Status status);
ExitStatus report_exit_status(const Report *report);

/* "SEEN (FILE:LINE). FIX", and the whole line of the report. */
char *finding_message(const Finding *f);
char *finding_format(const Finding *f);
char *report_format_summary(const Report *report);
