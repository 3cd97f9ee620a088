/* SPDX-License-Identifier: MIT */

/* What X-SandboxCheckIgnore= does to a report. */

#pragma once

#include "generator/lib/finding/report.h"
#include "policy.h"

/* What a report is based on. It tells which findings can come up, and so if a waiver is unused. */
typedef enum Basis {
        BASIS_TEXT,     /* lint */
        BASIS_FRAGMENT, /* lint, of drop-ins without their unit */
        BASIS_FORECAST, /* the text, to tell what the gate will do */
        BASIS_PARTIAL,  /* a check that ended early, or findings that are added after the verdict */
        BASIS_START,    /* the gate and check */
        BASIS_RUNNING,  /* inspect */
} Basis;

/* Marks the findings that the policy waives, and reports the waivers that are unused or due for review. */
void waivers_apply(const Policy *policy, Basis basis, Report *report);
