/* SPDX-License-Identifier: MIT */

/* What the journal says about a refusal or a failure, whether the probe sends it or the hook. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/unit/scope.h"

#define REFUSAL_PREFIX "Start refused: "

/* The first FAIL of a report, and how many follow. "" if there is none. */
char *refusal_reason(const Report *report);

/* A sentence with the command that starts the unit all the same. */
char *refusal_way_back(Scope scope, const char *unit);

/* A sentence with the command that finds out whether the sandbox is why a service fails. */
char *diagnose_advice(Scope scope, const char *unit);
