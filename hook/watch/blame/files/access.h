/* SPDX-License-Identifier: MIT */

/* An event with a path, as the rules for files see it. */

#pragma once

#include <sys/stat.h>

#include "hook/watch/blame/context.h"

/* A file on the host. */
typedef struct Node {
        int error; /* If negative, the rest is 0. -EUNSEEN if the host does not show it. */
        unsigned mode;
        uint64_t uid, gid;
        bool is_locked; /* immutable or append-only */
} Node;

/* One of an event's paths. */
typedef struct Target {
        char *path; /* in the service's mount namespace, with symlinks followed */
        char *directory;
        char *link_directory; /* holds a hidden symlink that was followed on the way, or NULL */
        bool is_second;

        char *on_host, *directory_on_host; /* NULL on a file system that only the sandbox has */
        Node node;
        bool writes;
        bool changes_directory; /* A name is added or removed. */
} Target;

typedef struct Access {
        const Blame *blame;
        const Sandbox *sandbox;
        const Event *event;
        Denials *denials;

        MountRules rules;
        MountRule root; /* RootDirectory= or RootImage=, as if it were a bind mount on "/" */
        Target targets[2];
        size_t n_targets;
} Access;

/* False if a path cannot be followed. Its target is then not on the host. */
bool access_load(const Blame *b, const Event *e, Denials *denials, Access *ret);
void access_done(Access *a);

/* The same path among the host's files, whatever the sandbox puts there. */
void target_without_sandbox(const Access *a, const Target *t, Target *ret);
void target_done(Target *t);

/* The path may be NULL. */
Node access_node(const Access *a, const char *on_host);

/* The rule that hides the host's file at a path or puts another in its place, or NULL. */
const MountRule *access_cover(const Access *a, const char *path);

/* Where the host has what the service sees at a path, or NULL. */
char *access_on_host(const Access *a, const char *path);

/* The StateDirectory= or its like of a dynamic user that holds a path, or NULL. The host keeps it behind a
 * directory that only root may enter, and perhaps under another owner. */
const char *access_private_directory(const Access *a, const char *path);

static inline bool rule_is_from(const MountRule *rule, DirectiveId id) {
        return rule && rule->from == directives + id;
}

/* Whether the event is of a call with one of these space-separated names. */
bool access_is_call(const Access *a, const char *names);

static inline bool node_is_device(const Node *node) {
        return S_ISCHR(node->mode) || S_ISBLK(node->mode);
}
