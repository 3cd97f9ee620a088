/* SPDX-License-Identifier: MIT */

/* The system's manager or a user's, and where each keeps its files. */

#pragma once

#include "generator/lib/basic/strv.h"

typedef enum Scope {
        SCOPE_SYSTEM,
        SCOPE_USER,
} Scope;

/* What %t stands for: /run, or $XDG_RUNTIME_DIR. */
char *scope_runtime_dir(Scope scope);
char *scope_runtime_path(Scope scope, const char *below);

/* /run/systemd/system, or its like. */
char *scope_runtime_unit_dir(Scope scope);

/* The directory that a variable such as XDG_CONFIG_HOME names, or else its default below $HOME. */
char *xdg_home_dir(const char *variable, const char *in_home);

/* The manager's unit search path, highest priority first, as the environment gives it. */
void scope_search_path(Scope scope, Strv *ret);

/* Whether a path lies in a directory that generators fill, or in one that "systemctl set-property" does. */
bool path_is_generated(const char *path);
bool path_is_set_property(const char *path);

/* What follows "systemctl" and its like in a command that we suggest. */
static inline const char *scope_option(Scope scope) {
        return scope == SCOPE_USER ? " --user" : "";
}
