/* SPDX-License-Identifier: MIT */

/* What the other checks would find once a fix is in place. */

#pragma once

#include "draft.h"
#include "generator/lib/finding/report.h"

/* Adds a WARN for each way out, broken requirement and other FAIL that only the second has. */
void review_draft(const Draft *before, const Draft *after, Report *report);
