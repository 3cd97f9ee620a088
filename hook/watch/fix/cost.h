/* SPDX-License-Identifier: MIT */

/* What a fix gives up, in words. */

#pragma once

#include "draft.h"
#include "generator/lib/finding/report.h"
#include "hook/watch/blame/denial.h"

#define CHECK_NAME_FIX "fix"

/* Completes "any process of the service can". The draft is without the change. */
char *change_describe_cost(const Change *change, const Draft *before);

/* One INFO for all of these. The draft has all changes. */
void report_costs(const Strv *costs, const Draft *after, Report *report);
