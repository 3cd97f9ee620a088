/* SPDX-License-Identifier: MIT */

#include <signal.h>
#include <unistd.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/manager/loaded-unit.h"
#include "manager-view.h"

static uint64_t number_or_zero(const Table *t, const char *key) {
        return table_has(t, key) ? table_get_u64(t, key) : 0;
}

int manager_view_open(Scope scope, ManagerView *ret) {
        static const PropertyQuery queries[] = {
                { .interface = INTERFACE_MANAGER, .name = "GeneratorsStartTimestamp" },
                { .interface = INTERFACE_MANAGER, .name = "UnitsLoadTimestamp" },
                { .interface = INTERFACE_MANAGER, .name = "Version" },
        };
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;
        _cleanup_(table_done) Table t = { 0 };

        /* The system manager's private socket is for root alone. */
        int r = scope == SCOPE_SYSTEM && geteuid() != 0 ? sd_bus_open_system(&bus) :
                                                          manager_connect(scope, &bus);
        if (r >= 0)
                r = manager_query(bus, queries, ELEMENTSOF(queries), &t);
        FOREACH_STRING(pattern, "*" SERVICE_SUFFIX, "*" SOCKET_SUFFIX)
                if (r >= 0)
                        r = manager_list_units(bus, pattern, &t);
        if (r < 0)
                return r;

        *ret = (ManagerView){
                .bus = TAKE(bus),
                .load_usec = MAX(number_or_zero(&t, "GeneratorsStartTimestamp"),
                                 number_or_zero(&t, "UnitsLoadTimestamp")),
                .version = manager_parse_version(&t),
        };
        FOREACH_ROW(row, table_record(&t, "Unit"))
                (void) map_add_key(&ret->units, strv_get(row, 0));
        return 0;
}

void manager_view_done(ManagerView *view) {
        sd_bus_close_unref(view->bus);
        map_done(&view->units);
        *view = (ManagerView){ 0 };
}

bool manager_view_takes_gate(const ManagerView *view, const char *unit, const GateFile *gate) {
        const PropertyQuery query = { .unit = unit,
                                      .interface = interface_of(unit),
                                      .name = "ExecStartPre" };
        _cleanup_(table_done) Table t = { 0 };

        if (!view->bus || !map_contains(&view->units, unit))
                return true;
        if (unit_has_gate(view->bus, unit) <= 0 || manager_query(view->bus, &query, 1, &t) < 0)
                return false;

        /* The opt-in may have changed again since. */
        FOREACH_ROW(command, table_record(&t, "ExecStartPre"))
                if (!isempty(strv_get(command, COMMAND_STAMP)))
                        return word_in("ignore-failure", strv_get(command, COMMAND_FLAGS)) ==
                                (gate->mode == MODE_WARN);
        return true;
}

static void read_command(const Strv *row, LastStart *start) {
        uint64_t exit_usec = row_get_u64(row, COMMAND_EXIT_USEC);

        if (isempty(strv_get(row, COMMAND_STAMP))) {
                start->other_command_ran |= exit_usec > 0;
                return;
        }

        start->probe_usec = exit_usec;
        start->probe_is_optional = word_in("ignore-failure", strv_get(row, COMMAND_FLAGS));
        start->probe_was_killed = row_get_u64(row, COMMAND_CODE) != CLD_EXITED;
        start->probe_status = (int) row_get_u64(row, COMMAND_STATUS);
}

void last_start_from_properties(const Table *properties, LastStart *ret) {
        const char *invocation = table_get(properties, "InvocationID"),
                   *state = table_get(properties, "SubState");

        *ret = (LastStart){
                .invocation = isempty(invocation) ? NULL : xstrdup(invocation),
                .result = xstrdup(table_get(properties, "Result")),
                .stopped = STR_IN_SET(state, "", "failed") || startswith(state, "dead"),
                .failed = streq(state, "failed"),
                .starting = sub_state_is_before_main(state),
                .awaits_restart = strstr(state, "auto-restart"),
                .n_restarts = number_or_zero(properties, "NRestarts"),
                .main_usec = number_or_zero(properties, "ExecMainStartTimestamp"),
        };
        FOREACH_ROW(row, table_record(properties, "ExecStartPre"))
                read_command(row, ret);
}

void last_start_take_refusal(LastStart *start, Refusal *refusal) {
        /* The hook refuses before there is an invocation, so only the time tells. */
        if (isempty(refusal->invocation_id) ?
                    start->stopped && refusal->usec > MAX(start->main_usec, start->probe_usec) :
                    streq(refusal->invocation_id, start->invocation ?: ""))
                start->refusal = TAKE(*refusal);
}

int last_start_fetch(const ManagerView *view, Scope scope, const char *unit, LastStart *ret) {
        const PropertyQuery queries[] = {
                { .unit = unit, .interface = INTERFACE_UNIT, .name = "InvocationID" },
                { .unit = unit, .interface = INTERFACE_UNIT, .name = "SubState" },
                { .unit = unit, .interface = interface_of(unit), .name = "Result" },
                { .unit = unit, .interface = INTERFACE_SERVICE, .name = "NRestarts" },
                { .unit = unit, .interface = INTERFACE_SERVICE, .name = "ExecMainStartTimestamp" },
                { .unit = unit, .interface = interface_of(unit), .name = "ExecStartPre" },
        };
        _cleanup_(table_done) Table t = { 0 };
        _cleanup_(refusal_done) Refusal refusal = { 0 };

        int r = map_contains(&view->units, unit) ?
                manager_query(view->bus, queries, ELEMENTSOF(queries), &t) :
                0;
        if (r < 0)
                return r;

        last_start_from_properties(&t, ret);
        if (refusal_read(scope, unit, &refusal) >= 0)
                last_start_take_refusal(ret, &refusal);
        return 0;
}

void last_start_done(LastStart *start) {
        free(start->invocation);
        free(start->result);
        refusal_done(&start->refusal);
}
