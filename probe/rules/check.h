/* SPDX-License-Identifier: MIT */

/* What a directive's rule is handed, and the functions through which it reports. */

#pragma once

#include "file-tree.h"
#include "generator/lib/finding/cite.h"
#include "generator/lib/model/call-filter.h"

/* What all checks of one run share. */
typedef struct Run {
        const Sandbox *sandbox;
        const Host *host;
        Evidence *evidence;
        Report *report;
        CallFilter filter;
        FileTree tree;         /* through run_tree() */
        bool filter_seen;      /* SystemCallFilter= was seen in force. */
        int filter_errno_seen; /* its answer to calls that have none of their own, or ANSWER_KILL */
        Strv unseen;           /* the directives about which the evidence could not tell all */
        bool unseen_is_new;    /* One of them is in a file that was written after the process started. */
} Run;

const FileTree *run_tree(Run *run);
void run_done(Run *run);

/* The check of one directive. */
typedef struct Check {
        Run *run;
        const Sandbox *sandbox;
        const Host *host;
        Evidence *evidence;
        const FileTree *tree; /* for the directives that are about files */
        const Directive *directive;
        const Setting *setting;
        const char *entry; /* The list entry in hand, if any. It picks the line that a finding cites. */
        const char *path;  /* what the next findings are about */
        unsigned n_problems;
        bool unverified;
} Check;

Check check_begin(Run *run, const Directive *d);

/* A PASS is dropped if part of the directive failed or could not be verified. */
void check_pass(Check *c, const char *format, ...) _printf_(2, 3);
void check_info(Check *c, const char *format, ...) _printf_(2, 3);

/* Say what was seen; the file and line are added. A FAIL with a fix of NULL gets that of its code. */
void check_fail(Check *c, Code code, const char *fix, const char *format, ...) _printf_(4, 5);
void check_warn(Check *c, Code code, const char *fix, const char *format, ...) _printf_(4, 5);

/* A FAIL that blames the host, as far as the directive's mechanism and the evidence tell how. */
void check_not_enforced(Check *c, const char *format, ...) _printf_(2, 3);

/* A FAIL about a running process, with what must have happened to it, unless its unit changed instead. */
void check_drifted(Check *c, Code code, const char *what_happened, const char *format, ...) _printf_(4, 5);

/* Like check_not_enforced(), for a seccomp filter that is missing, whatever else the directive uses. */
void check_not_filtered(Check *c, const char *what);

/* A WARN that says why there is no evidence. A negative error adds its own words. All of a run's -EUNSEEN
 * make one line, as does all that is unverified about a running process. */
void check_unverified(Check *c, int error, const char *format, ...) _printf_(3, 4);
void check_unknown_value(Check *c);

/* INFOs in the place of a PASS. With the first, the rest of the sandbox leaves the directive nothing to
 * refuse, as for IPAddressDeny= without IP sockets. Only that one meets a requirement. */
void check_nothing_to_refuse(Check *c, const char *why);
void check_has_no_test(Check *c, const char *why);
void check_restricts_nothing(Check *c, const char *why);

/* An INFO beside a PASS, about what the directive does not cover. */
void check_note(Check *c, Code code, const char *fix, const char *what);

/* Facts that many checks need. */
uint64_t process_uid(const Check *c);
bool process_has_capability(const Check *c, unsigned capability);
bool process_has_no_filter(const Check *c);
int process_has_own_namespace(const Check *c, const char *type);

/* Whether it is a running one that started before the file of the line in hand was written. */
bool process_predates_line(const Check *c);
