/* SPDX-License-Identifier: MIT */
#pragma once

#include <systemd/sd-bus.h>

#include "generator/lib/basic/table.h"
#include "generator/lib/unit/scope.h"

#define MANAGER_DESTINATION "org.freedesktop.systemd1"
#define MANAGER_PATH "/org/freedesktop/systemd1"
#define INTERFACE_MANAGER "org.freedesktop.systemd1.Manager"
#define INTERFACE_UNIT "org.freedesktop.systemd1.Unit"
#define INTERFACE_SERVICE "org.freedesktop.systemd1.Service"
#define INTERFACE_SOCKET "org.freedesktop.systemd1.Socket"
#define INTERFACE_SLICE "org.freedesktop.systemd1.Slice"

/* Uses the manager's private socket, which needs no bus daemon: that may be the very service waiting to
 * start. */
int manager_connect(Scope scope, sd_bus **ret);

/* Runs a task on a connection of its own, and waits for a busy manager as long as it takes. The task is run
 * again if "systemctl daemon-reexec" drops the connection. */
typedef int (*ManagerTask)(sd_bus *bus, Scope scope, void *userdata);
int manager_ask(Scope scope, ManagerTask task, void *userdata);

/* The errors of a manager that is re-executing itself. */
bool manager_error_is_transient(int error);

typedef struct PropertyQuery {
        const char *unit; /* NULL for the manager itself */
        const char *interface;
        const char *name;                 /* NULL for all of the interface, … */
        bool (*wanted)(const char *name); /* … of which the others get a record without rows. */
} PropertyQuery;

typedef enum CommandField {
        COMMAND_FLAGS,
        COMMAND_STAMP, /* "" for any command but the probe */
        COMMAND_CODE,  /* The si_code of its last run, or 0. A reload makes the manager forget that run. */
        COMMAND_STATUS,
        COMMAND_EXIT_USEC,
        COMMAND_START_USEC,
        COMMAND_PID,
        COMMAND_HASH, /* of its arguments, and too short to find a secret by */
} CommandField;

/* Sends all queries at once and adds the answers to the table. A list gives a row for each element, a struct
 * a field for each member, a boolean "yes" or "no", and a byte array one field in hex. "FooEx" takes the
 * place of "Foo". A command gives the fields of CommandField, and none of its other arguments. */
int manager_query(sd_bus *bus, const PropertyQuery *queries, size_t n, Table *table);

/* Such as 257: from an answer to "Version", or by asking. */
unsigned manager_parse_version(const Table *properties);
int manager_version(sd_bus *bus);

typedef enum UnitField {
        UNIT_NAME,
        UNIT_STATE,
        UNIT_SUB_STATE,
        UNIT_JOB_TYPE, /* "" without a job, … */
        UNIT_JOB_ID,   /* … and then 0 */
} UnitField;

/* Adds a row "Unit" for each loaded unit that matches. Unlike a question about one unit, this loads nothing.
 */
int manager_list_units(sd_bus *bus, const char *pattern, Table *table);
int manager_list_matching(sd_bus *bus, const Strv *patterns, Table *table);

/* Adds the ID of each job that starts a unit, under that unit's name. */
int manager_list_starts(sd_bus *bus, Table *table);

/* The method is "StopUnit" or its like. Does not wait for the job. */
int manager_queue_job(sd_bus *bus, const char *method, const char *unit, const char *job_mode);
