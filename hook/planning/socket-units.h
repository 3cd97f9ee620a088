/* SPDX-License-Identifier: MIT */

/* The socket units that hand a service its sockets. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/sandbox.h"
#include "generator/lib/unit/specifiers.h"
#include "generator/lib/unit/unit-tree.h"

/* Which socket units of a tree start which service. It is filled when first needed. */
typedef struct SocketIndex {
        Map by_service; /* name → Strv */
        bool filled;
} SocketIndex;

void socket_index_done(SocketIndex *index);

typedef struct SocketUser {
        const UnitContext *unit;
        const UnitText *text;
        const Sandbox *sandbox;
} SocketUser;

/* Judges the sockets that the files of a tree hand to the service. */
void socket_units_judge_written(const UnitTree *tree, SocketIndex *index, const SocketUser *service,
                                Report *report);

/* Judges those among these units that are sockets. */
void socket_units_judge(const UnitTree *tree, const Strv *names, const SocketUser *service, Report *report);
