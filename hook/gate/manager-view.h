/* SPDX-License-Identifier: MIT */

/* What any user may learn from the manager about a unit's last start. */

#pragma once

#include "generator/lib/gate/gate.h"
#include "hook/manager/unit-state.h"
#include "refusal.h"

/* The manager as any user may see it. Looking loads no unit. */
typedef struct ManagerView {
        sd_bus *bus;        /* NULL if there is no manager, and then all else is empty */
        Map units;          /* the names of the loaded services and sockets */
        uint64_t load_usec; /* When it last ran the generators and loaded the units. */
        unsigned version;
} ManagerView;

int manager_view_open(Scope scope, ManagerView *ret);
void manager_view_done(ManagerView *view);

/* Whether the unit's next start has this gate, which was written after the last reload. */
bool manager_view_takes_gate(const ManagerView *view, const char *unit, const GateFile *gate);

/* What the manager remembers of a unit's last start. A unit that is not loaded has had none. */
typedef struct LastStart {
        char *invocation; /* NULL if there was none */
        char *result;
        bool stopped; /* It has no processes now, for whichever reason. */
        bool failed;
        bool starting; /* The probe may be still to come. */
        bool awaits_restart;
        uint64_t n_restarts;
        uint64_t main_usec; /* When ExecStart= was run, or 0 if it was not. */
        Refusal refusal;    /* Its reason is NULL unless this start is on record as refused. */

        /* A reload makes the manager forget these. */
        bool other_command_ran; /* an ExecStartPre= of the unit's own */
        uint64_t probe_usec;    /* When the probe ended, or 0. */
        bool probe_is_optional; /* as in warn mode */
        bool probe_was_killed;
        int probe_status; /* or the signal */
} LastStart;

int last_start_fetch(const ManagerView *view, Scope scope, const char *unit, LastStart *ret);
void last_start_from_state(const UnitState *state, LastStart *ret);
/* Leaves alone the refusal of an earlier start. */
void last_start_take_refusal(LastStart *start, Refusal *refusal);
void last_start_done(LastStart *start);
