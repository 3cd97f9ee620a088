/* SPDX-License-Identifier: MIT */

/* Asks over the bus or the private socket, and loads no unit. */

#include <signal.h>

#include "generator/lib/unit/unit-name.h"
#include "hook/manager/unit-list.h"
#include "manager-view.h"

int manager_view_open(Scope scope, ManagerView *ret) {
        _cleanup_(manager_disconnect) sd_bus *bus = NULL;
        _cleanup_(unit_list_done) UnitList loaded = { 0 };
        ManagerInfo info;
        int r;

        if ((r = manager_connect_to_read(scope, &bus)) < 0 || (r = manager_info_fetch(bus, &info)) < 0 ||
            (r = unit_list_fetch(bus, "*" SERVICE_SUFFIX, &loaded)) < 0 ||
            (r = unit_list_fetch(bus, "*" SOCKET_SUFFIX, &loaded)) < 0)
                return r;

        *ret = (ManagerView){
                .bus = TAKE(bus),
                .load_usec = MAX(info.generators_usec, info.units_load_usec),
                .version = info.version,
        };
        MAP_FOREACH(unit, &loaded.by_name)
                (void) map_add_key(&ret->units, unit->key);
        return 0;
}

void manager_view_done(ManagerView *view) {
        manager_disconnect(&view->bus);
        map_done(&view->units);
        *view = (ManagerView){ 0 };
}

bool manager_view_takes_gate(const ManagerView *view, const char *unit, const GateFile *gate) {
        _cleanup_(unit_state_done) UnitState state = { 0 };

        if (!view->bus || !map_contains(&view->units, unit))
                return true;
        if (unit_state_fetch(view->bus, unit, UNIT_DROP_IN_PATHS | UNIT_EXEC_START_PRE, &state) < 0 ||
            isempty(unit_state_gate(&state)))
                return false;

        /* The opt-in may have changed again since. */
        const LoadedCommand *probe = unit_state_probe(&state);
        return !probe || probe->ignores_failure == (gate->mode == MODE_WARN);
}

void last_start_from_state(const UnitState *state, LastStart *ret) {
        const LoadedCommand *probe = unit_state_probe(state);

        *ret = (LastStart){
                .invocation = isempty(state->invocation_id) ? NULL : xstrdup(state->invocation_id),
                .result = xstrdup(state->result ?: ""),
                .stopped = state->sub_state == SUB_STATE_DEAD || state->sub_state == SUB_STATE_FAILED,
                .failed = state->sub_state == SUB_STATE_FAILED,
                .starting = state->sub_state == SUB_STATE_BEFORE_MAIN,
                .awaits_restart = state->sub_state == SUB_STATE_AUTO_RESTART,
                .n_restarts = state->n_restarts,
                .main_usec = state->main_start_usec,
        };
        FOREACH_LOADED_COMMAND(command, &state->exec_start_pre)
                ret->other_command_ran |= command != probe && command->exit_usec > 0;

        if (probe) {
                ret->probe_usec = probe->exit_usec;
                ret->probe_is_optional = probe->ignores_failure;
                ret->probe_was_killed = probe->code != CLD_EXITED;
                ret->probe_status = probe->status;
        }
}

void last_start_take_refusal(LastStart *start, Refusal *refusal) {
        /* The hook refuses before there is an invocation, so only the time tells. */
        if (isempty(refusal->invocation_id) ?
                    start->stopped && refusal->usec > MAX(start->main_usec, start->probe_usec) :
                    streq(refusal->invocation_id, start->invocation ?: ""))
                start->refusal = TAKE(*refusal);
}

int last_start_fetch(const ManagerView *view, Scope scope, const char *unit, LastStart *ret) {
        const UnitProperty wanted = UNIT_INVOCATION_ID | UNIT_SUB_STATE | UNIT_RESULT | UNIT_N_RESTARTS |
                UNIT_EXEC_MAIN_START_TIMESTAMP | UNIT_EXEC_START_PRE;
        _cleanup_(unit_state_done) UnitState state = { 0 };
        _cleanup_(refusal_done) Refusal refusal = { 0 };

        int r = map_contains(&view->units, unit) ? unit_state_fetch(view->bus, unit, wanted, &state) : 0;
        if (r < 0)
                return r;

        last_start_from_state(&state, ret);
        if (refusal_read(scope, unit, &refusal) >= 0)
                last_start_take_refusal(ret, &refusal);
        return 0;
}

void last_start_done(LastStart *start) {
        free(start->invocation);
        free(start->result);
        refusal_done(&start->refusal);
}
