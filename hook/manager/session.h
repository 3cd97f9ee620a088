/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/unit/unit-tree.h"
#include "generator/lib/unit/unread-files.h"
#include "manager.h"

/* A connection to the manager, for the verbs that change something. */
typedef struct Session {
        Scope scope;
        sd_bus *bus;
        UnitTree tree;  /* in the manager's own search path */
        DirIndex index; /* of the same, as it was before any reload */
} Session;

/* All of these say why they failed. */
int session_open(Scope scope, Session *ret);
void session_done(Session *session);

/* Calls a method of the manager's that takes only strings, and drops the reply. */
int session_call(const Session *session, const char *method, const char *types, ...);

/* Adds some of a unit's properties to the table. */
int session_query(const Session *session, const char *unit, const char *interface, const char *const *names,
                  Table *table);

typedef enum Activity {
        ACTIVITY_STOPPED,
        ACTIVITY_UP,
        ACTIVITY_CHANGING, /* It has a job, or is between the two. */
} Activity;

/* An Activity, or a negative errno. */
int session_unit_activity(const Session *session, const char *unit);

int session_list_running_services(const Session *session, Strv *ret);

/* Reloads the manager, and scans the tree anew. */
int session_reload(Session *session);
