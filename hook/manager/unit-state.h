/* SPDX-License-Identifier: MIT */

/* What the manager says of a unit besides its settings: its state, its job, and how its commands ended. */

#pragma once

#include "generator/lib/unit/commands.h"
#include "manager.h"

typedef enum ActiveState {
        ACTIVE_STATE_INACTIVE,
        ACTIVE_STATE_FAILED,
        ACTIVE_STATE_ACTIVATING,
        ACTIVE_STATE_ACTIVE,
        ACTIVE_STATE_DEACTIVATING,
        ACTIVE_STATE_RELOADING,
        ACTIVE_STATE_OTHER,
} ActiveState;

typedef enum SubState {
        SUB_STATE_DEAD,
        SUB_STATE_FAILED,
        SUB_STATE_BEFORE_MAIN, /* at its ExecCondition= or ExecStartPre= commands */
        SUB_STATE_STARTING,    /* at ExecStart= or ExecStartPost= */
        SUB_STATE_RUNNING,
        SUB_STATE_EXITED,
        SUB_STATE_AUTO_RESTART,
        SUB_STATE_OTHER,
} SubState;

ActiveState active_state_from_string(const char *s);
SubState sub_state_from_string(const char *s);

static inline bool active_state_is_stopped(ActiveState state) {
        return state == ACTIVE_STATE_INACTIVE || state == ACTIVE_STATE_FAILED;
}

/* From here on, a status says that systemd could not set a command up. */
#define EXIT_STATUS_OF_SYSTEMD 200
#define EXIT_STATUS_EXEC 203

/* A command of an Exec*= key. Its arguments may be secret, so they are not kept. */
typedef struct LoadedCommand {
        char *program;
        CommandPrefix prefix; /* "+" or "!". Only a LoadedUnit has it. */
        bool ignores_failure; /* "-", which the probe has in warn mode */
        char *stamp;          /* NULL unless its first argument is a stamp, as the probe's is */
        uint16_t hash;        /* of its arguments, and too short to find a secret by */

        /* Its last run, or zeros. A reload makes the manager forget that run. */
        uint32_t pid;
        uint64_t start_usec, exit_usec, exit_monotonic_usec;
        int code, status; /* as in siginfo_t */
} LoadedCommand;

typedef struct LoadedCommands {
        LoadedCommand *items;
        size_t n;
} LoadedCommands;

#define FOREACH_LOADED_COMMAND(command, commands) FOREACH_ARRAY(command, (commands)->items, (commands)->n)

/* For a PropertyMap. */
int loaded_commands_read(sd_bus_message *m, void *member);
void loaded_commands_done(LoadedCommands *commands);

/* What was not asked for, or what this type of unit lacks, is zero or empty. */
typedef struct UnitState {
        char *id;
        char *load_state;
        ActiveState active_state;
        SubState sub_state;
        uint64_t job; /* its ID, or 0 */
        char *invocation_id;
        uint64_t inactive_exit_usec, inactive_exit_monotonic;
        uint64_t inactive_enter_monotonic, condition_monotonic;
        char *result;
        uint64_t n_restarts;
        char *cgroup;
        uint64_t main_pid, main_start_usec, main_code, main_status;
        LoadedCommands exec_start_pre, exec_start;
        Strv drop_ins, wanted_by, required_by;
} UnitState;

/* Each stands for the D-Bus property of that name. They are asked for in this order. */
typedef enum UnitProperty {
        UNIT_ID = 1 << 0,
        UNIT_LOAD_STATE = 1 << 1,
        UNIT_ACTIVE_STATE = 1 << 2,
        UNIT_INVOCATION_ID = 1 << 3,
        UNIT_JOB = 1 << 4, /* Before the sub-state: without a job, the state that follows is the outcome. */
        UNIT_SUB_STATE = 1 << 5,
        UNIT_INACTIVE_EXIT_TIMESTAMP = 1 << 6,
        UNIT_EARLIER_TIMESTAMPS = 1 << 7, /* InactiveEnter and Condition, for unit_state_run_began() */
        UNIT_DROP_IN_PATHS = 1 << 8,
        UNIT_WANTED_BY = 1 << 9,
        UNIT_REQUIRED_BY = 1 << 10,
        UNIT_RESULT = 1 << 11, /* From here on, they belong to the unit's type. */
        UNIT_N_RESTARTS = 1 << 12,
        UNIT_EXEC_MAIN_START_TIMESTAMP = 1 << 13,
        UNIT_EXEC_START_PRE = 1 << 14,
        UNIT_EXEC_START = 1 << 15,
        UNIT_EXEC_MAIN_CODE = 1 << 16,
        UNIT_EXEC_MAIN_STATUS = 1 << 17,
        UNIT_MAIN_PID = 1 << 18,
        UNIT_CONTROL_GROUP = 1 << 19,
} UnitProperty;

/* Fills in these properties and leaves the others. Afterwards no string is NULL, even on failure. The
 * manager loads an idle unit anew for each property. */
int unit_state_fetch(sd_bus *bus, const char *id, UnitProperty wanted, UnitState *state);
void unit_state_done(UnitState *state);

/* A PropertyReader. Returns 0 for a property that is no part of a UnitState. */
int unit_state_read(sd_bus_message *m, const char *name, void *state);

/* A time on CLOCK_MONOTONIC after the run before, and before this one's first process. */
uint64_t unit_state_run_began(const UnitState *state);

/* The probe among ExecStartPre=, or NULL. */
const LoadedCommand *unit_state_probe(const UnitState *state);

/* The same, if it is enforcing and has ended since the last reload. */
const LoadedCommand *unit_state_ended_probe(const UnitState *state);

/* Whether the probe itself refused the last start. */
bool unit_state_was_refused(const UnitState *state);

/* The path of the gate among the drop-ins, or "". */
const char *unit_state_gate(const UnitState *state);

/* Whether the manager has loaded one, or an error. */
int unit_has_gate(sd_bus *bus, const char *id);

/* The unit that an instance of the hook is for. */
int unit_of_hook(sd_bus *bus, const char *instance, char **ret);
