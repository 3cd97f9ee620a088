/* SPDX-License-Identifier: MIT */

/* Which threads are the service's own, and what the hooks have noted of the call that each is in. */

#pragma once

#include "generator/lib/basic/layout.h"
#include "ring.h"

#define PROBE_DEPTH_MAX 4

typedef enum Role {
        ROLE_UNKNOWN,
        ROLE_SERVICE,
        ROLE_SETUP, /* systemd, until it executes the command */
        ROLE_PROBE, /* or a descendant */
} Role;

typedef struct Notes {
        uint64_t lacked, used;
        bool by_filter;
        bool is_reported;
} Notes;

typedef struct Thread {
        Role role;
        Notes notes;
} Thread;

struct {
        __uint(type, BPF_MAP_TYPE_TASK_STORAGE);
        __uint(map_flags, BPF_F_NO_PREALLOC);
        __type(key, int);
        __type(value, Thread);
} threads SEC(".maps");

/* Every system call on the machine pays for this, and the usual depths are quicker without the helper. */
static __always_inline bool is_in_cgroup(void) {
        struct cgroup *cgroup = bpf_get_current_task_btf()->cgroups->dfl_cgrp;
        int depth = cgroup->level - shared.cgroup_level;

        if (depth < 0)
                return false;
        if (depth > 3)
                return bpf_get_current_ancestor_cgroup_id(shared.cgroup_level) == shared.cgroup_id;

        for (int i = 0; i < 3 && i < depth; i++)
                cgroup = cgroup->self.parent->cgroup;
        return cgroup->kn->id == shared.cgroup_id;
}

/* For any cgroup, as BPF_CORE_READ() gives it. */
static __always_inline bool is_watched(struct cgroup *cgroup) {
        struct cgroup *ancestor = NULL;

        if (BPF_CORE_READ(cgroup, level) < shared.cgroup_level)
                return false;
        bpf_probe_read_kernel(&ancestor, sizeof(void *), cgroup->ancestors + shared.cgroup_level);
        return ancestor && BPF_CORE_READ(ancestor, kn, id) == shared.cgroup_id;
}

#define NAME_WORDS 3

static __always_inline bool is_named(struct dentry *dentry, const char wanted[NAME_WORDS * 8]) {
        uint64_t name[NAME_WORDS] = { 0 }, other[NAME_WORDS];

        bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(dentry, d_name.name));
        __builtin_memcpy(other, wanted, sizeof other);
        return ((name[0] ^ other[0]) | (name[1] ^ other[1]) | (name[2] ^ other[2])) == 0;
}

/* The names are those in the file's own file system, so they hold wherever it is bound, and after an upgrade
 * has replaced it. */
#define RUNS(task, directory, name)                                                      \
        ({                                                                               \
                struct dentry *file_ = BPF_CORE_READ(task, mm, exe_file, f_path.dentry); \
                is_named(file_, (const char[NAME_WORDS * 8]){ name }) &&                 \
                        is_named(BPF_CORE_READ(file_, d_parent),                         \
                                 (const char[NAME_WORDS * 8]){ directory });             \
        })

/* It goes by what runs and not by what we saw start, because we may have come later. */
__noinline int find_role(void) {
        struct task_struct *task = current_task();

        /* A child that is killed before it first runs has no program left by its exit. It had its parent's.
         */
        if (!BPF_CORE_READ(task, mm) && (BPF_CORE_READ(task, group_leader, flags) & PF_FORKNOEXEC))
                task = BPF_CORE_READ(task, real_parent);

        if (RUNS(task, "systemd", "systemd-executor") ||
            ((BPF_CORE_READ(task, group_leader, flags) & PF_FORKNOEXEC) && RUNS(task, "systemd", "systemd")))
                return ROLE_SETUP;

        for (int i = 0; i < PROBE_DEPTH_MAX; i++, task = BPF_CORE_READ(task, real_parent))
                if (RUNS(task, PROGRAM_NAME, "probe"))
                        return ROLE_PROBE;
        return ROLE_SERVICE;
}

/* The current one, which must be in the cgroup. NULL if there is no memory. */
static __always_inline Thread *get_thread(void) {
        Thread *t = bpf_task_storage_get(&threads, bpf_get_current_task_btf(), NULL,
                                         BPF_LOCAL_STORAGE_GET_F_CREATE);

        if (t && t->role == ROLE_UNKNOWN)
                t->role = (Role) find_role();
        return t;
}

static __always_inline Thread *service_thread(void) {
        Thread *t = is_in_cgroup() ? get_thread() : NULL;

        return t && t->role == ROLE_SERVICE ? t : NULL;
}
