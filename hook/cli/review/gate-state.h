/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/gate/opt-in.h"
#include "hook/cli/subject.h"

/* What a unit's files ask for, and what the generator made of that at the last reload. */
typedef struct GateState {
        Mode asked;
        Mode gated;
        char *problem; /* Why the two differ, and how to fix that. Or NULL. */
} GateState;

void gate_state_read(const Subject *subject, GateState *ret);
void gate_state_done(GateState *state);
