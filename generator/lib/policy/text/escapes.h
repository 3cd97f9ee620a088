/* SPDX-License-Identifier: MIT */

/* Commands that run outside of the sandbox that the probe sees. */

#pragma once

#include "context.h"

/* The ExecStart= commands that have a prefix. */
typedef struct Prefixed {
        const Line *line; /* of the last, or NULL */
        size_t n;
        bool all;
} Prefixed;

/* What keeps a command out of the sandbox that the probe sees. */
typedef struct Escapes {
        Prefixed plus, bang;
        const Line *permissions_start_only, *root_directory_start_only;
} Escapes;

void lint_find_escapes(const Lint *lint, const Sandbox *s, Escapes *ret);

/* If the probe and ExecStart= differ in this directive, says so and returns true. */
bool lint_directive_is_escaped(const Lint *lint, const Escapes *escapes, const Directive *d);

/* For a unit with a directive that "+" lifts. */
void lint_privileged_commands(const Lint *lint, const Escapes *escapes);

/* From systemd 258 on, the probe runs outside of the PID namespace. */
void lint_private_pids(const Lint *lint, const Sandbox *s);
