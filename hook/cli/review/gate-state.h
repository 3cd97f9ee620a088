/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/gate/opt-in.h"
#include "hook/cli/subject.h"

/* What a unit's files ask for, and what the generator made of that at the last reload. */
typedef struct GateState {
        Mode asked;
        Mode gated;
        char *problem;     /* Why the two differ or soon will, and how to fix that. Or NULL. */
        bool needs_reload; /* A reload may be all that it takes. */
} GateState;

/* load_usec is the time of the last reload, or 0 if that is unknown. */
void gate_state_read(const Subject *subject, uint64_t load_usec, GateState *ret);
void gate_state_done(GateState *state);
