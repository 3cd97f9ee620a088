/* SPDX-License-Identifier: MIT */

/* What a fix gives up, in words. */

#pragma once

#include "draft.h"
#include "generator/lib/finding/report.h"
#include "steps.h"

#define CHECK_NAME_FIX "fix"

/* One INFO for all of these steps, unless they give nothing up. The draft has them all. */
void report_costs(const Steps *steps, const Draft *after, Report *report);
