/* SPDX-License-Identifier: MIT */

/* What access() would tell another process. What a security module adds is not seen. */

#pragma once

#include "root-walk.h"

/* The credentials of a process. */
typedef struct Accessor {
        uint64_t uid, gid;
        Strv groups;
        uint64_t capabilities;
        Strv uid_map, gid_map; /* Capabilities count only for a file whose owner and group are in these. */
        bool in_host_users;    /* It is in the manager's user namespace. */
} Accessor;

void accessor_load(const HeldProcess *process, const HeldProcess *manager, Accessor *ret);
void accessor_done(Accessor *a);

/* 0, or what access() would say. */
int accessor_may(const Accessor *a, const Inode *inode, int mode);
