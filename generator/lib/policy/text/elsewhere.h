/* SPDX-License-Identifier: MIT */

/* Hardening that holds, but not for what it was written for. */

#pragma once

#include "context.h"

/* A specifier of the manager's user, in a system service that runs as another. */
void lint_user_specifiers(const Lint *lint, const Sandbox *s, const Declaration *declaration);

/* Commands that do no work, or have another daemon do it. */
void lint_workload(const Lint *lint, const Sandbox *s);
