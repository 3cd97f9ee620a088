/* SPDX-License-Identifier: MIT */

/* A process's visible mounts, and what kind each is. */

#pragma once

#include "generator/lib/basic/map.h"

typedef struct Mount Mount;

struct Mount {
        const char *id, *parent_id;
        const char *device;
        const char *root; /* the directory of its file system that it shows */
        const char *path;
        const char *type;
        const char *super_options;
        bool read_only;
        bool noexec, nosuid, nodev;
        bool file_system_read_only;
        bool covers_read_only; /* It was mounted on top of a read-only mount. */
        const Mount *above;    /* the visible mount that holds its mount point */
};

/* The mounts that a path can lead to, in path_compare() order. Those that another one covers are left out.
 * Reading it touches no mounted file system, so no automount fires and no dead server blocks. */
typedef struct MountTable {
        char *text;
        Mount *mounts;
        size_t n_mounts;
        Map by_path;
} MountTable;

int mount_table_read(MountTable *ret);

/* Takes the text of a mountinfo file over. */
void mount_table_parse(char *text, MountTable *ret);
void mount_table_done(MountTable *t);

/* The mount that a resolved path is on, or NULL. */
const Mount *mount_table_find(const MountTable *t, const char *path);

/* The first mount strictly below a path, and how many follow it there. */
const Mount *mount_table_below(const MountTable *t, const char *path, size_t *ret_n);

/* Where a path on the mount lies within its file system. */
char *mount_locate(const Mount *m, const char *path);

/* Whether it only binds a directory onto itself, which is how systemd gives one flags of its own. */
bool mount_is_self_bind(const Mount *m);

/* One of systemd's mode-000 nodes. */
bool mount_is_inaccessible(const Mount *m);

/* Whether looking into it may block or mount something. */
bool mount_may_block(const Mount *m);

/* Whether it is an interface of the kernel, where no program can be stored. */
bool mount_is_kernel_api(const Mount *m);

bool has_option(const char *options, const char *option);
