/* SPDX-License-Identifier: MIT */

/* A connection to the service manager, what it says of itself, and jobs that nobody waits for. */

#pragma once

#include <systemd/sd-bus.h>

#include "generator/lib/unit/scope.h"

/* Uses the manager's private socket, which needs no bus daemon: that may be the very service waiting to
 * start. */
int manager_connect(Scope scope, sd_bus **ret);
int manager_connect_at(const char *runtime_dir, sd_bus **ret);

/* Also for a user other than root, who can reach the system's manager only through the bus daemon. */
int manager_connect_to_read(Scope scope, sd_bus **ret);
void manager_disconnect(sd_bus **bus);

/* Runs a task on a connection of its own, and waits for a busy manager as long as it takes. The task is run
 * again if "systemctl daemon-reexec" drops the connection. */
typedef int (*ManagerTask)(sd_bus *bus, Scope scope, void *userdata);
int manager_ask(Scope scope, ManagerTask task, void *userdata);

/* The errors of a manager that is re-executing itself. */
bool manager_error_is_transient(int error);

typedef struct ManagerInfo {
        unsigned version;         /* such as 257 */
        uint64_t generators_usec; /* When it last ran the generators, … */
        uint64_t units_load_usec; /* … and began a reload, or 0. */
} ManagerInfo;

int manager_info_fetch(sd_bus *bus, ManagerInfo *ret);
int manager_version(sd_bus *bus);
int manager_search_path(sd_bus *bus, Strv *ret);

/* The cgroup that its slices are in. That of the system's manager is "". */
int manager_cgroup(sd_bus *bus, char **ret);

int manager_stop_unit(sd_bus *bus, const char *unit);

/* Starts nothing that the unit requires or wants. */
int manager_restart_unit_alone(sd_bus *bus, const char *unit);
