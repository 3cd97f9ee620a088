/* SPDX-License-Identifier: MIT */

/* Fetches all of a service's properties at once, so that they are of one moment. */

#include <sys/socket.h>

#include "last-run.h"
#include "properties.h"

#define MEMBER(name) .offset = offsetof(LastRun, name)

static int read_property(sd_bus_message *m, const char *name, void *userdata) {
        static const PropertyMap map[] = {
                { "ExecCondition", loaded_commands_read, MEMBER(commands[EXEC_CONDITION]) },
                { "ExecStartPre", loaded_commands_read, MEMBER(commands[EXEC_START_PRE]) },
                { "ExecStart", loaded_commands_read, MEMBER(commands[EXEC_START]) },
                { "ExecStartPost", loaded_commands_read, MEMBER(commands[EXEC_START_POST]) },
                { "ExecReload", loaded_commands_read, MEMBER(commands[EXEC_RELOAD]) },
                { "ExecStop", loaded_commands_read, MEMBER(commands[EXEC_STOP]) },
                { "ExecStopPost", loaded_commands_read, MEMBER(commands[EXEC_STOP_POST]) },
                { "ExecMainPID", property_read_number, MEMBER(main_pid) },
                { "ExecMainExitTimestampMonotonic", property_read_number, MEMBER(main_exit_usec) },
                { "WorkingDirectory", property_read_string, MEMBER(working_directory) },
                { "ExecSearchPath", property_read_strings, MEMBER(search_path) },
                { 0 },
        };
        LastRun *run = userdata;

        return property_map_read(map, m, name, run) ?: unit_state_read(m, name, &run->state);
}

int last_run_fetch(sd_bus *bus, const char *id, LastRun *ret) {
        _cleanup_(last_run_done)
                LastRun run = { .state.invocation_id = xstrdup(""), .working_directory = xstrdup("") };
        const PropertyQuery queries[] = {
                { .unit = id, .interface = INTERFACE_UNIT, .name = "InvocationID" },
                { .unit = id, .interface = INTERFACE_SERVICE },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "ActiveState" },
        };
        struct ucred peer;
        socklen_t size = sizeof(peer);

        int r = properties_query(bus, queries, ELEMENTSOF(queries), read_property, &run);
        if (r >= 0)
                r = RET_NERRNO(getsockopt(sd_bus_get_fd(bus), SOL_SOCKET, SO_PEERCRED, &peer, &size));
        if (r < 0)
                return r;

        run.manager_uid = peer.uid;
        *ret = TAKE(run);
        return 0;
}

void last_run_done(LastRun *run) {
        unit_state_done(&run->state);
        FOREACH_ELEMENT(commands, run->commands)
                loaded_commands_done(commands);
        free(run->working_directory);
        strv_done(&run->search_path);
}
