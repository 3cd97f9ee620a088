/* SPDX-License-Identifier: MIT */

/* What the manager remembers of a service's last run, and what it needs to run a command. */

#pragma once

#include "unit-state.h"

typedef enum ExecKey {
        EXEC_CONDITION,
        EXEC_START_PRE,
        EXEC_START,
        EXEC_START_POST,
        EXEC_RELOAD,
        EXEC_STOP,
        EXEC_STOP_POST,
        _EXEC_KEY_MAX,
} ExecKey;

typedef struct LastRun {
        UnitState state; /* Its invocation, active state and main process. */
        LoadedCommands commands[_EXEC_KEY_MAX];
        uint64_t main_pid;       /* It stays after the process has ended. */
        uint64_t main_exit_usec; /* CLOCK_MONOTONIC */
        char *working_directory; /* "~" for the home directory, and after "!" if it may be missing */
        Strv search_path;
        uid_t manager_uid;
} LastRun;

int last_run_fetch(sd_bus *bus, const char *id, LastRun *ret);
void last_run_done(LastRun *run);
