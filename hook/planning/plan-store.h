/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/manager/manager.h"
#include "probe/plan/plan.h"

char *plan_store_path(Scope scope, const char *name);

/* Replaces a plan atomically, so that a probe that is just starting finds the old one or the new one. */
int plan_store_write(Scope scope, const char *name, const Plan *plan);
int plan_store_write_text(Scope scope, const char *name, const char *text);
void plan_store_remove(Scope scope, const char *name);

/* Puts a copy where a probe looks that finds the plan stale. */
void plan_store_keep_previous(Scope scope, const char *name);

/* Removes the plans of instances that are neither running nor about to start. A plain unit keeps its plan:
 * there is only one, and it shows what the last start was checked against. */
int plan_store_collect_garbage(sd_bus *bus, Scope scope, const char *keep);
