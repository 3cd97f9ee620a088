/* SPDX-License-Identifier: MIT */

/* The few members of the kernel's structures that we read. libbpf finds them by name when it loads us. */

#pragma once

#include <linux/bpf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These need the types above. */
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#define AF_UNIX 1
#define AF_INET 2
#define AF_INET6 10
#define AF_NETLINK 16
#define AT_FDCWD (-100)
#define CAP_OPT_NOAUDIT 2
#define ERESTARTSYS 512
#define ERRNO_MAX 4095
#define IPPROTO_TCP 6
#define IPPROTO_UDP 17
#define MAP_ANONYMOUS 0x20
#define PF_FORKNOEXEC 0x40
#define PROT_EXEC 4
#define PSR_MODE32_BIT 0x10
#define RESOLVE_IN_ROOT 0x10
#define S_IFMT 0170000
#define S_IFSOCK 0140000
#define SECCOMP_MODE_DEAD 3
#define SIGNAL_GROUP_EXIT 4
#define TS_COMPAT 2
#define X32_SYSCALL_BIT 0x40000000

#define _unused_ __attribute__((unused))
#define KERNEL_STRUCT struct __attribute__((preserve_access_index))

/* clang-format off */

/* libbpf ignores what follows three underscores. One of each pair matches, so one object serves both. */
KERNEL_STRUCT pt_regs___x86 { uint64_t orig_ax, di, si, dx, r10, r8, r9, bx, cx, bp; };
KERNEL_STRUCT pt_regs___arm64 { uint64_t regs[31], pstate, orig_x0; int syscallno; };
KERNEL_STRUCT thread_info { uint32_t status; };

KERNEL_STRUCT qstr { const char *name; };
KERNEL_STRUCT dentry { struct dentry *d_parent; struct qstr d_name; };
KERNEL_STRUCT vfsmount { struct dentry *mnt_root; };
KERNEL_STRUCT mount { struct mount *mnt_parent; struct dentry *mnt_mountpoint; struct vfsmount mnt; };
KERNEL_STRUCT mnt_namespace { struct mount *root; };
KERNEL_STRUCT nsproxy { struct mnt_namespace *mnt_ns; };
KERNEL_STRUCT path { struct vfsmount *mnt; struct dentry *dentry; };
KERNEL_STRUCT fs_struct { struct path root, pwd; };

typedef KERNEL_STRUCT { uint32_t val; } kuid_t;
typedef KERNEL_STRUCT { uint32_t val; } kgid_t;
KERNEL_STRUCT inode { uint16_t i_mode; kuid_t i_uid; kgid_t i_gid; };
KERNEL_STRUCT file { struct path f_path; struct inode *f_inode; void *private_data; };
KERNEL_STRUCT fdtable { unsigned max_fds; struct file **fd; };
KERNEL_STRUCT files_struct { struct fdtable *fdt; };
KERNEL_STRUCT mm_struct { struct file *exe_file; };
KERNEL_STRUCT linux_binprm { const char *filename, *fdpath; };

typedef struct { uint64_t bits; } kernel_cap_t; /* Its inside has changed, but never its size. */
KERNEL_STRUCT group_info { int ngroups; kgid_t gid[]; };
KERNEL_STRUCT user_namespace { int level; };
KERNEL_STRUCT cred {
        kuid_t fsuid;
        kgid_t fsgid;
        kernel_cap_t cap_effective, cap_bset;
        struct user_namespace *user_ns;
        struct group_info *group_info;
};

typedef KERNEL_STRUCT { int counter; } atomic_t;
KERNEL_STRUCT seccomp { int mode; };
KERNEL_STRUCT rlimit { uint64_t rlim_cur; };
KERNEL_STRUCT sched_entity { uint64_t sum_exec_runtime; };
KERNEL_STRUCT signal_struct {
        atomic_t live;
        int group_exit_code;
        unsigned flags;
        uint64_t sum_sched_runtime;
        struct rlimit rlim[16];
        struct mm_struct *oom_mm;
};
KERNEL_STRUCT task_struct {
        struct thread_info thread_info;
        unsigned flags;
        unsigned long atomic_flags;
        int tgid, exit_code;
        uint64_t start_time, self_exec_id;
        char comm[16];
        struct task_struct *real_parent, *group_leader;
        const struct cred *real_cred, *cred;
        struct mm_struct *mm;
        struct fs_struct *fs;
        struct files_struct *files;
        struct nsproxy *nsproxy;
        struct signal_struct *signal;
        struct seccomp seccomp;
        struct sched_entity se;
        struct css_set *cgroups;
};

KERNEL_STRUCT kernfs_node { uint64_t id; };
KERNEL_STRUCT cgroup_root { int hierarchy_id; };
KERNEL_STRUCT cgroup_subsys_state { struct cgroup *cgroup; struct cgroup_subsys_state *parent; };
KERNEL_STRUCT cgroup {
        struct cgroup_subsys_state self;
        int level;
        struct kernfs_node *kn;
        struct cgroup_root *root;
        struct cgroup *ancestors[];
};

KERNEL_STRUCT css_set { struct cgroup *dfl_cgrp; };
KERNEL_STRUCT mem_cgroup { struct cgroup_subsys_state css; };
KERNEL_STRUCT oom_control { struct mem_cgroup *memcg; struct task_struct *chosen; };

typedef KERNEL_STRUCT { int owned; } socket_lock_t;
KERNEL_STRUCT sock_common { uint16_t skc_family; };
KERNEL_STRUCT sock_cgroup_data { struct cgroup *cgroup; };
KERNEL_STRUCT sock {
        struct sock_common __sk_common;
        socket_lock_t sk_lock;
        uint16_t sk_protocol;
        struct sock_cgroup_data sk_cgrp_data;
};
KERNEL_STRUCT socket { struct sock *sk; };
KERNEL_STRUCT net_device { char name[16]; };
KERNEL_STRUCT sk_buff { struct net_device *dev; uint16_t network_header, transport_header; uint8_t *head; };
enum cgroup_bpf_attach_type { CGROUP_INET_INGRESS };

/* clang-format on */

/* For BPF_CORE_READ(). Unlike bpf_get_current_task_btf()'s, it may be passed to a global function. */
static __always_inline struct task_struct *current_task(void) {
        return (struct task_struct *) bpf_get_current_task();
}
