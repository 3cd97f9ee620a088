/* SPDX-License-Identifier: MIT */

/* The host outside the sandbox, as the hook saw it. */

#pragma once

#include "generator/lib/basic/strv.h"
#include "probe/evidence/evidence.h"

/* The hook may run long before the service, and before most mounts. So a difference from these facts may
 * excuse a finding, but is never the only ground for a FAIL. */

typedef struct HostPath {
        const char *path;
        const char *resolved;
        FileId id;      /* none if it is not there */
        unsigned mode;  /* only in the hook */
        bool read_only; /* by the mount's own flag */
        bool file_system_read_only;
        bool noexec;
} HostPath;

/* What a hidden path, or a mount below it, shows on the host. */
typedef struct HiddenMount {
        const char *rule; /* the hidden path */
        const char *path;
        const char *device;
        const char *root; /* the directory of that file system */
} HiddenMount;

typedef struct HostId {
        const char *name;
        bool is_group;
        unsigned id;
} HostId;

typedef struct Driver {
        const char *name;
        bool block;
        unsigned major;
} Driver;

typedef struct Host {
        HostPath *paths; /* those that mount settings name, below the unit's root */
        size_t n_paths;
        HostPath *sources; /* "/", the manager's /proc/self/ns/TYPE, what is mounted or joined, and
                              StateDirectory= and its like */
        size_t n_sources;
        HiddenMount *hidden;
        size_t n_hidden;
        HostId *ids;
        size_t n_ids;
        Driver *drivers;
        size_t n_drivers;

        const char *container;          /* such as "systemd-nspawn", or "" */
        uint64_t withheld_capabilities; /* those that a container keeps from its manager */
        bool oom_score_is_withheld;     /* A container keeps its manager from lowering that. */
        bool lacks_bpf_framework;
        bool has_swap;
        uint64_t session_keyring;
        Strv capabilities;        /* their names, by number */
        Strv limits_out_of_reach; /* the Limit*= keys whose value the manager may not set */
        Strv owned;               /* directories that only a real start hands to the service */

        const char *selinux_label; /* SELinuxContext= as the kernel spells it, or "" if unknown to it */
        bool selinux_permissive;
        bool selinux_permissive_domain;
        int selinux_error;

        Strv strings;
} Host;

void host_done(Host *host);

/* A path that the hook did not look at has a "path" of NULL. */
extern const HostPath host_path_unknown;
const HostPath *host_source(const Host *host, const char *path);

/* 1 if the process is in another namespace of the type ("net") than the manager, 0 if not, or an errno. */
int has_own_namespace(Evidence *e, const Host *host, const char *type);

static inline bool host_path_exists(const HostPath *p) {
        return p->id.inode != 0;
}
