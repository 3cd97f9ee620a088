/* SPDX-License-Identifier: MIT */

/* The record of a unit's last refusal. */

#pragma once

#include "hook/manager/manager.h"

/* Anybody can read its file, which stays until the unit fails for another reason. */
typedef struct Refusal {
        char *invocation_id; /* "" if the hook refused it, before it had one */
        char *reason;
        uint64_t usec; /* since the epoch */
} Refusal;

void refusal_done(Refusal *refusal);

/* -ENOENT if there is none. */
int refusal_read(Scope scope, const char *unit, Refusal *ret);
int refusal_write(Scope scope, const char *unit, const char *invocation_id, const char *reason);
void refusal_remove(Scope scope, const char *unit);

/* Removes those of instances that the manager has forgotten. */
int refusal_collect_garbage(sd_bus *bus, Scope scope);
