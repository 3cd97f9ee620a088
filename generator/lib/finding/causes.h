/* SPDX-License-Identifier: MIT */

/* Groups the FAILs that have one cause. */

#pragma once

#include "report.h"

/* Of the FAILs that have one cause, leaves one a FAIL. The others become WARNs right under it. */
void report_group_by_cause(Report *report);
