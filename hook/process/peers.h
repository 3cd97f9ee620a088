/* SPDX-License-Identifier: MIT */

/* The processes whose /proc/PID/root a service may enter. */

#pragma once

#include <dirent.h>

#include "held-process.h"

typedef struct Peer Peer;

/* The machine's processes. They are listed when first needed. */
typedef struct Peers {
        Peer *items;
        size_t n;
        DIR *proc;
} Peers;

void peers_done(Peers *peers);

/* The answer to ASK_PEERS, for a process that sees the manager's /proc. */
char *peers_open_to(Peers *peers, const HeldProcess *p, const HeldProcess *manager);
