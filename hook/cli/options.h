/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/scope.h"

typedef struct Options {
        Scope scope;
        Strv operands;
        Strv socket_units;
        const char *boot; /* NULL for the current one */
        unsigned exec_check_seconds;
        bool all;
        bool thorough;
        bool dry_run;
        bool exec_check;
        bool json;
        bool warn;
        bool force;
} Options;

/* What follows "systemctl" and its like in a command that we suggest. */
static inline const char *scope_option(Scope scope) {
        return scope == SCOPE_USER ? " --user" : "";
}
