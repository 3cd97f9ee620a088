/* SPDX-License-Identifier: MIT */

/* Lines that systemd drops whole: a mistyped key, a wrong section, a stray backslash. */

#pragma once

#include "written.h"

/* Reports the lines that never reach a directive's parser. */
void lint_misplaced_lines(const Lint *lint, const Written written[static _DIRECTIVE_MAX]);
