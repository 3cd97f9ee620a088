/* SPDX-License-Identifier: MIT */
#pragma once

#include "held-process.h"

/* What decides who may enter a process's /proc/PID/root. */
typedef struct Peer {
        pid_t pid;
        uint64_t uid, gid; /* UINT64_MAX if only CAP_SYS_PTRACE opens it */
        uint64_t capabilities;
        FileId users, mounts;
        FileId parent_users; /* In this namespace, the next has every capability over the process. */
        uid_t users_owner;
} Peer;

/* One of the machine's processes for each way in which they differ in that. Read when first needed. */
typedef struct Peers {
        Peer *items;
        size_t n;
        bool loaded;
} Peers;

void peers_done(Peers *peers);

/* The answer to ASK_PEERS, for a process that sees the manager's /proc. */
char *peers_open_to(Peers *peers, const HeldProcess *p, const HeldProcess *manager);
