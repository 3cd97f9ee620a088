/* SPDX-License-Identifier: MIT */

/* Holds a unit's settings against its X-SandboxCheckRequire= lines. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/sandbox.h"
#include "generator/lib/policy/policy.h"
#include "generator/lib/unit/specifiers.h"

typedef struct Baseline {
        const Policy *policy;
        const UnitText *text;
        const UnitContext *unit;
        const Sandbox *loaded;
        const Sandbox *written; /* as in a Comparison */
        bool partial;           /* Other files may add what these lack. */
        bool *ret_met;          /* NULL, or room to say of each requirement whether it is met */
} Baseline;

/* Fails each requirement that the settings do not meet, and reports each setting that cancels another.
 * Whether the settings hold is for the probe's rules to say. */
void rules_require(const Baseline *baseline, Report *report);
