/* SPDX-License-Identifier: MIT */

/* The TCP and UDP ports that processes listen on. */

#pragma once

#include "generator/lib/basic/map.h"
#include "members.h"

/* The TCP and UDP sockets that wait for a peer, read once for each network namespace. */
typedef struct Listeners {
        Map namespaces;
        Map by_link; /* "socket:[INODE]" → "tcp/80", or "tcp/25" LOOPBACK_MARK */
} Listeners;

#define LOOPBACK_MARK "(lo)"

void listeners_done(Listeners *l);

/* Appends those that these processes hold. */
void listeners_find(Listeners *l, const Pids *pids, Strv *ret);
