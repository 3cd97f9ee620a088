/* SPDX-License-Identifier: MIT */

/* Whether a unit has the gate that its files ask for. */

#pragma once

#include "generator/lib/policy/opt-in.h"
#include "hook/files/subject.h"
#include "manager-view.h"

/* What a unit's files ask for, and the gate that it has. */
typedef struct GateState {
        Mode asked;
        Mode gated;
        char *problem;     /* Why the two differ or soon will, and how to fix that. Or NULL. */
        bool needs_reload; /* A reload may be all that it takes. */
} GateState;

/* Without a view of the manager, a gate that is newer than the last reload does not count. */
void gate_state_read(const Subject *subject, const ManagerView *view, GateState *ret);
void gate_state_done(GateState *state);

/* Why systemd does not run the generator, and the fix. NULL if it does. */
char *explain_idle_generator(Scope scope);
