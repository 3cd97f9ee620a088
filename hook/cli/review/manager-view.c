/* SPDX-License-Identifier: MIT */

#include <signal.h>
#include <unistd.h>

#include "generator/gate/layout.h"
#include "generator/unit/unit-name.h"
#include "manager-view.h"

/* A command's row has its path and its arguments, and ends in these. */
enum {
        COMMAND_IGNORES_FAILURE,
        COMMAND_START_USEC,
        COMMAND_START_MONOTONIC,
        COMMAND_EXIT_USEC,
        COMMAND_EXIT_MONOTONIC,
        COMMAND_PID,
        COMMAND_CODE,
        COMMAND_STATUS,
        _COMMAND_FIELDS,
};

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

        const char *version = table_get(&t, "Version");
        *ret = (ManagerView){
                .bus = TAKE(bus),
                .load_usec = MAX(number_or_zero(&t, "GeneratorsStartTimestamp"),
                                 number_or_zero(&t, "UnitsLoadTimestamp")),
                .version = (unsigned) strtoul(version + strcspn(version, DIGITS), NULL, 10),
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

static void read_command(const Strv *row, bool is_last, LastStart *start) {
        if (row->n <= _COMMAND_FIELDS)
                return;

        size_t tail = row->n - _COMMAND_FIELDS;
        uint64_t exit_usec = row_get_u64(row, tail + COMMAND_EXIT_USEC);

        if (!is_last || !startswith(strv_get(row, 2), STAMP_OPTION)) {
                start->other_command_ran |= exit_usec > 0;
                return;
        }

        start->probe_usec = exit_usec;
        start->probe_is_optional = streq(strv_get(row, tail + COMMAND_IGNORES_FAILURE), "yes");
        start->probe_was_killed = row_get_u64(row, tail + COMMAND_CODE) != CLD_EXITED;
        start->probe_status = (int) row_get_u64(row, tail + COMMAND_STATUS);
}

void last_start_from_properties(const Table *properties, LastStart *ret) {
        const char *invocation = table_get(properties, "InvocationID"),
                   *state = table_get(properties, "SubState");
        const Record *commands = table_record(properties, "ExecStartPre");

        *ret = (LastStart){
                .invocation = isempty(invocation) ? NULL : xstrdup(invocation),
                .result = xstrdup(table_get(properties, "Result")),
                .stopped = STR_IN_SET(state, "", "failed") || startswith(state, "dead"),
                .failed = streq(state, "failed"),
                .starting = STR_IN_SET(state, "condition", "start-pre"),
                .awaits_restart = strstr(state, "auto-restart"),
                .n_restarts = number_or_zero(properties, "NRestarts"),
                .main_usec = number_or_zero(properties, "ExecMainStartTimestamp"),
        };
        FOREACH_ROW(row, commands)
                read_command(row, row == commands->rows + commands->n_rows - 1, ret);
}

int last_start_fetch(const ManagerView *view, const char *unit, LastStart *ret) {
        const PropertyQuery queries[] = {
                { .unit = unit, .interface = INTERFACE_UNIT, .name = "InvocationID" },
                { .unit = unit, .interface = INTERFACE_UNIT, .name = "SubState" },
                { .unit = unit, .interface = INTERFACE_SERVICE, .name = "Result" },
                { .unit = unit, .interface = INTERFACE_SERVICE, .name = "NRestarts" },
                { .unit = unit, .interface = INTERFACE_SERVICE, .name = "ExecMainStartTimestamp" },
                { .unit = unit, .interface = INTERFACE_SERVICE, .name = "ExecStartPre" },
        };
        _cleanup_(table_done) Table t = { 0 };

        int r = map_contains(&view->units, unit) ?
                manager_query(view->bus, queries, ELEMENTSOF(queries), &t) :
                0;
        if (r >= 0)
                last_start_from_properties(&t, ret);
        return r;
}

void last_start_done(LastStart *start) {
        free(start->invocation);
        free(start->result);
}
