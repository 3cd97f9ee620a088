/* SPDX-License-Identifier: MIT */

/* The parsed command line. */

#pragma once

#include "generator/lib/unit/scope.h"

typedef enum Output {
        OUTPUT_TEXT,
        OUTPUT_JSON,
        OUTPUT_SARIF,
        OUTPUT_PROMETHEUS,
} Output;

typedef struct Options {
        Scope scope;
        Strv operands;
        Strv socket_units;
        const char *boot;         /* NULL for the current one */
        Strv require;             /* the values of --require= */
        const char *root;         /* NULL for the running system */
        unsigned systemd_version; /* 0 for the default */
        Output output;
        unsigned exec_check_seconds;
        bool all;
        bool thorough;
        bool dry_run;
        bool exec_check;
        bool read_filters;
        bool journal;
        bool fail_on_warn;

        char **command;            /* what follows "--", or NULL */
        const char *machine;       /* USER@ or USER@.host, or NULL */
        unsigned duration_seconds; /* or 0 */
        bool restart;
        bool apply;
        bool revert;

        bool warn;
        bool pin;
        bool force;
} Options;
