/* SPDX-License-Identifier: MIT */

/* The journal entries of "inspect --journal". */

#pragma once

#include "generator/lib/unit/scope.h"
#include "hook/cli/output/result.h"

/* Sends a service's WARNs and FAILs to the journal, unless they are those that were last sent for this run
 * of it. Says why it failed. */
int drift_log_if_changed(Scope scope, const Result *result, const char *invocation_id);

/* Forgets what was sent about all other services. */
void drift_log_forget_others(Scope scope, const Results *results);
