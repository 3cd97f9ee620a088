/* SPDX-License-Identifier: MIT */
#pragma once

#include "mount-rules.h"
#include "mount-table.h"
#include "process.h"

/* All rules on one resolved path. */
typedef struct MergedRule {
        const char *path;
        unsigned kinds;
        const char *key; /* that of the rule which takes most away */
        RuleKind key_kind;
} MergedRule;

/* The file system as the service sees it, beside what its unit asks for. */
typedef struct FileTree {
        const Plan *plan;
        MountTable mounts;
        int mounts_error;
        int own_namespace; /* as has_own_namespace() returns it */
        RuleList rules;
        Map merged_rules;
        Map host_paths; /* path → its row in the plan */
} FileTree;

void file_tree_load(const Plan *plan, FileTree *ret);
void file_tree_done(FileTree *tree);

/* The deepest rule of one of these kinds that is on or above a resolved path, or NULL. */
const MergedRule *file_tree_rule(const FileTree *tree, const char *path, unsigned kinds);

/* What the hook saw at a path outside the sandbox. At boot that was long before the service's turn, and
 * before most mounts, so a difference from it may excuse a finding but is never the ground for a FAIL. */
typedef struct HostPath {
        bool known;
        bool exists;
        const char *resolved;
        const char *identity;
        const char *flags; /* any of "ro fs-ro noexec" */
} HostPath;

HostPath host_path_from_row(const Strv *row);

typedef struct Place {
        char *path; /* resolved */
        int error;  /* of stat() */
        struct stat st;
        char *identity;
        const Mount *mount; /* NULL without /proc */
        bool is_mount_point;
        int flags_error; /* if negative, the next three are unknown */
        bool read_only;
        bool noexec;
        bool is_tmpfs;
        HostPath host;
} Place;

void place_inspect(const FileTree *tree, const char *path, Place *ret);
void place_done(Place *place);

bool place_is_absent(const Place *place);

/* Whether an inaccessible node covers it or a directory above it. Plain permissions do not count. */
bool place_is_masked(const FileTree *tree, const Place *place);

/* Whether this service can write to a path or to something directly in it. */
bool service_can_write(const FileTree *tree, const char *path);
