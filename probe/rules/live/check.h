/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/model/directives.h"
#include "probe/evidence/file-tree.h"

/* What all checks of one run share. */
typedef struct Run {
        Plan *plan; /* The findings go to its report. */
        Process process;
        FileTree tree;
        bool unreachable; /* We are outside it. */
        bool thorough;
        bool filter_seen;      /* SystemCallFilter= was seen in force. */
        int filter_errno_seen; /* The errno it gave for the calls that have none of their own, or
                                  ANSWER_KILL. */
} Run;

/* The check of one directive. */
typedef struct Check {
        Run *sandbox;
        const Directive *directive;
        const Plan *plan;
        const Table *loaded;
        const FileTree *tree;
        const Process *process;
        const Record *record; /* the directive's loaded value, … */
        const char *value;    /* … and its first field */
        const char *entry;    /* The list entry in hand, if any. It picks the line that a finding cites. */
        unsigned n_problems;
        bool unverified;
} Check;

/* Runs every check that the plan promises, and adds the findings to its report. */
void checks_run(Plan *plan, bool thorough);

/* Says of each of them that it could not be run. */
void checks_run_outside(Plan *plan);

/* A PASS is dropped if part of the directive failed or could not be verified. */
void check_pass(Check *c, const char *format, ...) _printf_(2, 3);
void check_info(Check *c, const char *format, ...) _printf_(2, 3);

/* Say what was seen; the file and line are added. A fix of NULL blames the host, as far as the directive's
 * mechanism and the evidence tell how. */
void check_fail(Check *c, const char *fix, const char *format, ...) _printf_(3, 4);
void check_warn(Check *c, const char *fix, const char *format, ...) _printf_(3, 4);

/* A WARN that says why there is no evidence. A negative error adds its own words. */
void check_unverified(Check *c, int error, const char *format, ...) _printf_(3, 4);
void check_unknown_value(Check *c);

extern const char FIX_SECCOMP[];

bool check_is_user_service(const Check *c);
