/* SPDX-License-Identifier: MIT */

/* The plans under /run. */

#pragma once

#include <sys/types.h>

#include "probe/plan/plan.h"

/* The directory of the plans. An empty plan has served its start. */

char *plan_store_path(Scope scope, const char *name);

/* A number that changes with each reload. It is 0 while the generator has not finished. */
uint64_t plan_store_load(Scope scope);

/* Replaces a plan atomically, unless that was made after a later reload. */
int plan_store_write(Scope scope, const char *name, const Plan *plan);
int plan_store_write_text(Scope scope, const char *name, const char *text);
void plan_store_remove(Scope scope, const char *name);

/* Empties a plan, and may remove it too, unless it has been replaced since it had this inode (0 for any).
 * The file of a running unit must stay: systemd may be about to bind it for another command. */
void plan_store_discard(Scope scope, const char *name, ino_t inode, bool remove);

/* A mark says that the planner has made a plan, and the unit's own hook need not run. */
void plan_store_mark(Scope scope, const char *name);
void plan_store_unmark(Scope scope, const char *name);
void plan_store_unmark_all(Scope scope);
