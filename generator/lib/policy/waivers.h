/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/finding/report.h"
#include "policy.h"

/* What the findings of a report rest on. */
typedef enum Basis {
        BASIS_TEXT,     /* lint */
        BASIS_FRAGMENT, /* lint, of drop-ins without their unit */
        BASIS_FORECAST, /* the text, to tell what the gate will do */
        BASIS_PARTIAL,  /* a check that ended early, or findings that join a settled report */
        BASIS_START,    /* the gate and check */
        BASIS_RUNNING,  /* inspect */
} Basis;

/* Marks the findings that the policy waives, and reports the waivers that are unused or due for review. */
void waivers_apply(const Policy *policy, Basis basis, Report *report);
