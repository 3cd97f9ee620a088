/* SPDX-License-Identifier: MIT */

/* The file system as the service sees it, beside what its unit asks for. */

#pragma once

#include "generator/lib/model/mount-rules.h"
#include "probe/evidence/mount-table.h"
#include "probe/plan/host.h"

typedef struct FileTree {
        const Sandbox *sandbox;
        const Host *host;
        Evidence *evidence;
        MountTable mounts;
        int mounts_error;
        int own_namespace; /* as has_own_namespace() returns it */
        MountRules rules;  /* with symlinks followed */
        Map host_paths;    /* path → its HostPath */
} FileTree;

void file_tree_load(const Sandbox *s, const Host *host, Evidence *e, FileTree *ret);
void file_tree_done(FileTree *tree);

/* What is at one path. */
typedef struct Place {
        char *path; /* resolved */
        int error;  /* of stat() */
        FileInfo file;
        const Mount *mount; /* NULL without /proc */
        bool is_mount_point;
        int flags_error; /* if negative, the next three are unknown */
        bool read_only;
        bool noexec;
        bool is_tmpfs;
        const HostPath *host;
} Place;

void place_inspect(const FileTree *tree, const char *path, Place *ret);
void place_done(Place *place);

bool place_is_absent(const Place *place);

/* Whether it is the very file that the hook saw there. */
static inline bool place_is_hosts(const Place *place) {
        return same_file(place->file.id, place->host->id);
}

/* Whether an inaccessible node covers it or a directory above it. Plain permissions do not count. */
bool place_is_masked(const FileTree *tree, const Place *place);

/* Whether the file system, or the host's mount of it, is read-only without the sandbox too. */
bool is_read_only_on_host(const Place *place, const HostPath *host);

/* Whether it is a tmpfs that was mounted for this sandbox. */
bool place_is_fresh_tmpfs(const FileTree *tree, const Place *place);

/* Whether this service can write to a path or to something directly in it. */
bool service_can_write(const FileTree *tree, const char *path);
