/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/unread-files.h"
#include "policy.h"

/* A service, with all that its policy is judged by. */
typedef struct PolicyCheck {
        const UnitText *text;
        const UnitContext *unit;
        const Policy *policy;
        const Sandbox *sandbox;
        bool is_loaded; /* The sandbox is the manager's, rather than made from the text. */
        bool partial;   /* The text is drop-ins without their unit. */

        const DirIndex *index; /* where to look for files that systemd does not read, or NULL */
} PolicyCheck;

/* The findings on requirements, on a hollow sandbox and on unread files. */
void rules_policy(const PolicyCheck *check, Report *report);
