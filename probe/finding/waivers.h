/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/gate/policy.h"
#include "report.h"

/* What the findings of a report rest on. */
typedef enum Sight {
        SIGHT_TEXT,     /* lint */
        SIGHT_FRAGMENT, /* lint, of drop-ins without their unit */
        SIGHT_FORECAST, /* the text, to tell what the gate will do */
        SIGHT_PARTIAL,  /* a check that ended early, or findings that join a settled report */
        SIGHT_START,    /* the gate and check */
        SIGHT_RUNNING,  /* inspect */
} Sight;

/* Marks the findings that the policy waives, and reports the waivers that are unused or due for review. */
void waivers_apply(const Policy *policy, Sight sight, Report *report);
