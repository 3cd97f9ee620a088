/* SPDX-License-Identifier: MIT */
#pragma once

#include "written.h"

/* Reports the lines that never reach a directive's parser. */
void lint_misplaced_lines(const Lint *lint, const Written written[static _DIRECTIVE_MAX]);
