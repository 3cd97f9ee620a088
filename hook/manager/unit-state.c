/* SPDX-License-Identifier: MIT */

/* Maps a unit's properties to a UnitState, and finds the gate and its probe there. */

#include <signal.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/gate/gate.h"
#include "generator/lib/unit/unit-name.h"
#include "properties.h"
#include "unit-state.h"

ActiveState active_state_from_string(const char *s) {
        static const char *const names[ACTIVE_STATE_OTHER] = {
                [ACTIVE_STATE_INACTIVE] = "inactive",         [ACTIVE_STATE_FAILED] = "failed",
                [ACTIVE_STATE_ACTIVATING] = "activating",     [ACTIVE_STATE_ACTIVE] = "active",
                [ACTIVE_STATE_DEACTIVATING] = "deactivating", [ACTIVE_STATE_RELOADING] = "reloading",
        };
        ActiveState state = 0;

        while (state < ACTIVE_STATE_OTHER && !streq(s, names[state]))
                state++;
        return state;
}

SubState sub_state_from_string(const char *s) {
        static const char *const names[SUB_STATE_OTHER] = {
                [SUB_STATE_DEAD] = "dead dead-resources-pinned",
                [SUB_STATE_FAILED] = "failed",
                [SUB_STATE_BEFORE_MAIN] = "condition start-pre",
                [SUB_STATE_STARTING] = "start start-post",
                [SUB_STATE_RUNNING] = "running",
                [SUB_STATE_EXITED] = "exited",
                [SUB_STATE_AUTO_RESTART] = "auto-restart auto-restart-queued",
        };
        SubState state = 0;

        while (state < SUB_STATE_OTHER && !word_in(s, names[state]))
                state++;
        return state;
}

static int read_active_state(sd_bus_message *m, void *member) {
        _cleanup_free_ char *s = NULL;

        int r = property_read_string(m, &s);
        *(ActiveState *) member = active_state_from_string(s);
        return r;
}

static int read_sub_state(sd_bus_message *m, void *member) {
        _cleanup_free_ char *s = NULL;

        int r = property_read_string(m, &s);
        *(SubState *) member = sub_state_from_string(s);
        return r;
}

void loaded_commands_done(LoadedCommands *commands) {
        FOREACH_LOADED_COMMAND(command, commands) {
                free(command->program);
                free(command->stamp);
        }
        free(TAKE(*commands).items);
}

/* 0 at the end of the list. */
static int read_command(sd_bus_message *m, LoadedCommands *commands) {
        _cleanup_(strv_done) Strv argv = { 0 }, flags = { 0 };
        LoadedCommand c = { 0 };
        uint64_t hash = HASH_INIT;
        const char *contents, *program;

        int r = sd_bus_message_peek_type(m, NULL, &contents);
        if (r <= 0)
                return r;

        if ((r = sd_bus_message_enter_container(m, SD_BUS_TYPE_STRUCT, contents)) < 0 ||
            (r = sd_bus_message_read(m, "s", &program)) < 0 || (r = property_read_fields(m, &argv)) < 0 ||
            (r = property_read_fields(m, &flags)) < 0 ||
            (r = sd_bus_message_read(m, "ttttuii", &c.start_usec, NULL, &c.exit_usec, &c.exit_monotonic_usec,
                                     &c.pid, &c.code, &c.status)) < 0)
                return r;

        /* Without "Ex", the only flag is a boolean. */
        c.ignores_failure = strv_contains(&flags, "ignore-failure") || strv_contains(&flags, "yes");
        c.prefix = (strv_contains(&flags, "privileged") ? PREFIX_PLUS : 0) |
                (strv_contains(&flags, "no-setuid") ? PREFIX_BANG : 0);

        const char *first_argument = strv_get(&argv, 1), *stamp = startswith(first_argument, STAMP_OPTION);
        c.program = xstrdup(program);
        c.stamp = isempty(stamp) ? NULL : xstrdup(stamp);

        STRV_FOREACH(word, &argv)
                hash = hash_string(hash, *word);
        c.hash = (uint16_t) (hash ^ hash >> 32);

        ARRAY_APPEND(commands->items, commands->n, c);
        return sd_bus_message_exit_container(m);
}

int loaded_commands_read(sd_bus_message *m, void *member) {
        if (!STR_IN_SET(sd_bus_message_get_signature(m, /* complete= */ false), "a(sasasttttuii)",
                        "a(sasbttttuii)"))
                return 0;

        loaded_commands_done(member);

        int r = sd_bus_message_enter_container(m, SD_BUS_TYPE_ARRAY, NULL);
        while (r > 0)
                r = read_command(m, member);
        return r < 0 ? r : sd_bus_message_exit_container(m);
}

#define MEMBER(name) offsetof(UnitState, name)

static const PropertyMap properties[] = {
        { "Id", property_read_string, MEMBER(id), UNIT_ID },
        { "LoadState", property_read_string, MEMBER(load_state), UNIT_LOAD_STATE },
        { "ActiveState", read_active_state, MEMBER(active_state), UNIT_ACTIVE_STATE },
        { "InvocationID", property_read_string, MEMBER(invocation_id), UNIT_INVOCATION_ID },
        { "Job", property_read_number, MEMBER(job), UNIT_JOB },
        { "SubState", read_sub_state, MEMBER(sub_state), UNIT_SUB_STATE },
        { "InactiveExitTimestamp", property_read_number, MEMBER(inactive_exit_usec),
          UNIT_INACTIVE_EXIT_TIMESTAMP },
        { "InactiveExitTimestampMonotonic", property_read_number, MEMBER(inactive_exit_monotonic),
          UNIT_INACTIVE_EXIT_TIMESTAMP },
        { "InactiveEnterTimestampMonotonic", property_read_number, MEMBER(inactive_enter_monotonic),
          UNIT_EARLIER_TIMESTAMPS },
        { "ConditionTimestampMonotonic", property_read_number, MEMBER(condition_monotonic),
          UNIT_EARLIER_TIMESTAMPS },
        { "DropInPaths", property_read_strings, MEMBER(drop_ins), UNIT_DROP_IN_PATHS },
        { "WantedBy", property_read_strings, MEMBER(wanted_by), UNIT_WANTED_BY },
        { "RequiredBy", property_read_strings, MEMBER(required_by), UNIT_REQUIRED_BY },
        { "Result", property_read_string, MEMBER(result), UNIT_RESULT },
        { "NRestarts", property_read_number, MEMBER(n_restarts), UNIT_N_RESTARTS },
        { "ExecMainStartTimestamp", property_read_number, MEMBER(main_start_usec),
          UNIT_EXEC_MAIN_START_TIMESTAMP },
        { "ExecStartPre", loaded_commands_read, MEMBER(exec_start_pre), UNIT_EXEC_START_PRE },
        { "ExecStart", loaded_commands_read, MEMBER(exec_start), UNIT_EXEC_START },
        { "ExecMainCode", property_read_number, MEMBER(main_code), UNIT_EXEC_MAIN_CODE },
        { "ExecMainStatus", property_read_number, MEMBER(main_status), UNIT_EXEC_MAIN_STATUS },
        { "MainPID", property_read_number, MEMBER(main_pid), UNIT_MAIN_PID },
        { "ControlGroup", property_read_string, MEMBER(cgroup), UNIT_CONTROL_GROUP },
        { 0 },
};

int unit_state_read(sd_bus_message *m, const char *name, void *state) {
        return property_map_read(properties, m, name, state);
}

int unit_state_fetch(sd_bus *bus, const char *id, UnitProperty wanted, UnitState *state) {
        PropertyQuery queries[ELEMENTSOF(properties)];
        size_t n = 0;

        FOREACH_ELEMENT(s,
                        ((char **[]){ &state->id, &state->load_state, &state->invocation_id, &state->result,
                                      &state->cgroup }))
                **s = **s ?: xstrdup("");

        FOREACH_ELEMENT(p, properties)
                if (wanted & p->bit)
                        queries[n++] = (PropertyQuery){
                                .unit = id,
                                .interface = p->bit < UNIT_RESULT ? INTERFACE_UNIT : interface_of(id),
                                .name = p->name,
                        };
        return properties_query(bus, queries, n, unit_state_read, state);
}

void unit_state_done(UnitState *state) {
        free(state->id);
        free(state->load_state);
        free(state->invocation_id);
        free(state->result);
        free(state->cgroup);
        loaded_commands_done(&state->exec_start_pre);
        loaded_commands_done(&state->exec_start);
        strv_done(&state->drop_ins);
        strv_done(&state->wanted_by);
        strv_done(&state->required_by);
}

/* The manager forks before it notes that the unit is no longer inactive, but tests the conditions before it
 * forks. An automatic restart may skip that test, and is no longer inactive from when it begins to wait. */
uint64_t unit_state_run_began(const UnitState *state) {
        bool was_tested = state->condition_monotonic > state->inactive_enter_monotonic;

        return was_tested ? MIN(state->condition_monotonic, state->inactive_exit_monotonic) :
                            state->inactive_exit_monotonic;
}

/* The gate's drop-in sorts last, and a command of the unit's own may have such an argument too. */
const LoadedCommand *unit_state_probe(const UnitState *state) {
        const LoadedCommand *probe = NULL;

        FOREACH_LOADED_COMMAND(command, &state->exec_start_pre)
                if (command->stamp)
                        probe = command;
        return probe;
}

const LoadedCommand *unit_state_ended_probe(const UnitState *state) {
        const LoadedCommand *probe = unit_state_probe(state);

        return probe && !probe->ignores_failure && probe->code != 0 ? probe : NULL;
}

bool unit_state_was_refused(const UnitState *state) {
        const LoadedCommand *probe = unit_state_ended_probe(state);

        return probe && probe->code == CLD_EXITED && probe->status > 0 &&
                probe->status < EXIT_STATUS_OF_SYSTEMD;
}

const char *unit_state_gate(const UnitState *state) {
        STRV_FOREACH(path, &state->drop_ins)
                if (path_is_gate(*path))
                        return *path;
        return "";
}

int unit_has_gate(sd_bus *bus, const char *id) {
        _cleanup_(unit_state_done) UnitState state = { 0 };

        int r = unit_state_fetch(bus, id, UNIT_DROP_IN_PATHS, &state);
        return r < 0 ? r : !isempty(unit_state_gate(&state));
}

int unit_of_hook(sd_bus *bus, const char *instance, char **ret) {
        _cleanup_free_ char *hook = xformat(HOOK_PREFIX "%s" SERVICE_SUFFIX, instance);
        _cleanup_(unit_state_done) UnitState state = { 0 };

        /* Where the instance is a hash, the unit is the one that wants the hook. */
        if (!strchr(instance, '.')) {
                int r = unit_state_fetch(bus, hook, UNIT_WANTED_BY, &state);
                if (r < 0)
                        return r;
                if (state.wanted_by.n == 0)
                        return -ENXIO;
                instance = *state.wanted_by.items;
        }

        *ret = xstrdup(instance);
        return 0;
}
