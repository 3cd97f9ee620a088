/* SPDX-License-Identifier: MIT */

/* Looks paths up as another process would. */

#pragma once

#include <sys/stat.h>

#include "held-process.h"
#include "probe/evidence/mount-table.h"

/* The process may be hostile, and controls its tree. So each step opens one name with O_PATH, follows no
 * link by itself, and enters only a mount that is known not to block. */

typedef struct Inode Inode;
struct Inode {
        const char *path; /* resolved */
        int error;        /* If negative, the next two are unset. -EUNSEEN on a mount that may block. */
        int fd;
        struct statx st;
        const Mount *mount;
        const Inode *parent; /* NULL for the root */
};

typedef struct RootWalk {
        const HeldProcess *process;
        char *mountinfo;
        MountTable mounts;
        Map inodes;
        bool outdated; /* A mount came or went after the table was read. */
} RootWalk;

int root_walk_open(const HeldProcess *process, RootWalk *ret);
void root_walk_done(RootWalk *w);

/* Closes what was looked up, which would go stale and keep its mount busy. */
void root_walk_forget(RootWalk *w);

/* Finds a path as if root were "/". Never NULL, and valid until the next call. After an error, the rest of
 * the path is kept as written. */
const Inode *root_walk_find(RootWalk *w, const char *root, const char *path, bool follow);

/* Appends the names in a directory, at most so many, of the types whose bit (1 << DT_REG) is set. */
int inode_list(const Inode *dir, unsigned types, size_t n_max, Strv *ret);
