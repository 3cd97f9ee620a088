/* SPDX-License-Identifier: MIT */

/* Bypasses through a socket that a socket unit hands to the service. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/sandbox.h"
#include "generator/lib/unit/unit-file.h"

/* A socket unit whose sockets the service is handed. */
typedef struct HandedSocket {
        const char *name;
        const UnitText *text;
        const Sandbox *sandbox;
} HandedSocket;

/* Whether it has a network setting that a handed socket could get round. */
bool sockets_may_bypass(const Sandbox *service);

/* Reports the service's network settings that do not cover those sockets. It needs no evidence: a socket
 * stays in the cgroup and the namespace where it was made. */
void judge_handed_socket(const Sandbox *service, const HandedSocket *socket, Report *report);
