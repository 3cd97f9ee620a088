/* SPDX-License-Identifier: MIT */

/* The verdict of a unit's last start. */

#pragma once

#include "hook/cli/output/result.h"
#include "hook/gate/manager-view.h"
#include "hook/journal/history.h"

/* Gives the result the verdict of the unit's last start, and notes on what became of that start. A report
 * of an earlier start is never used. Takes the reports out of the history. */
void verdict_find(Scope scope, const LastStart *start, UnitHistory *history, uint64_t now_usec,
                  Result *result);

/* The same for what inspect's timer found in the processes of that start. */
void drift_find(Scope scope, const LastStart *start, UnitHistory *history, Result *result);
