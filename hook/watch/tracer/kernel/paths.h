/* SPDX-License-Identifier: MIT */

/* Adds a path to a draft: a name, and the directories from where it starts up to the namespace's root. */

#pragma once

#include "ring.h"

/* bpf_d_path() is not lent to a tracepoint, and would stop at a chroot(). */
typedef struct Walk {
        Draft *draft;
        struct mount *mount;
        struct dentry *dentry;
        struct mount *top; /* where it ended */
} Walk;

/* It is false for a string that is too long, or in a page that is not in memory. */
static __always_inline bool add_string(Draft *d, const void *string, bool of_user) {
        uint64_t size = d->record.size;
        char *end = &d->text[size & (TEXT_MAX - 1)];
        long n = of_user ? bpf_probe_read_user_str(end, PATH_MAX + 1, string) :
                           bpf_probe_read_kernel_str(end, PATH_MAX + 1, string);

        if (n <= 0 || n > PATH_MAX || size + (uint64_t) n >= TEXT_MAX)
                return false;
        d->record.size = (uint32_t) (size + (uint64_t) n);
        return true;
}

static long step_up(_unused_ uint32_t index, Walk *w) {
        struct mount *mount = w->mount;
        struct dentry *dentry = w->dentry;

        if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
                w->mount = BPF_CORE_READ(mount, mnt_parent);
                if (w->mount == mount) {
                        w->top = mount;
                        return 1;
                }
                w->dentry = BPF_CORE_READ(mount, mnt_mountpoint);
                return 0;
        }

        w->dentry = BPF_CORE_READ(dentry, d_parent);
        return w->dentry == dentry || !add_string(w->draft, BPF_CORE_READ(dentry, d_name.name), false);
}

/* Completes the path that began at start from a struct path, or takes it back. A pipe has no path, and nor
 * has a file that was opened in another namespace. */
__noinline int finish_path(Draft *d, uint32_t start, uint64_t address) {
        const struct path *from = (const struct path *) address;

        if (!d)
                return 0;

        Walk w = {
                .draft = d,
                .mount = (void *) BPF_CORE_READ(from, mnt) - bpf_core_field_offset(struct mount, mnt),
                .dentry = BPF_CORE_READ(from, dentry),
        };
        if (w.dentry)
                bpf_loop(TEXT_MAX, step_up, &w, 0);
        if (!w.top || w.top != bpf_get_current_task_btf()->nsproxy->mnt_ns->root)
                d->record.size = start;
        return 0;
}

static __always_inline struct file *file_of(int fd) {
        struct task_struct *task = current_task();
        struct fdtable *table = BPF_CORE_READ(task, files, fdt);
        struct file *file = NULL;

        if ((unsigned) fd < BPF_CORE_READ(table, max_fds))
                bpf_probe_read_kernel(&file, sizeof(void *), BPF_CORE_READ(table, fd) + (unsigned) fd);
        return file;
}

static __always_inline void add_path_of_file(Draft *d, struct file *file) {
        uint32_t start = d->record.size;

        d->text[start & (TEXT_MAX - 1)] = '\0';
        if (!file || start + 1 >= TEXT_MAX)
                return;
        d->record.size++;
        finish_path(d, start, (uint64_t) &file->f_path);
}

typedef enum NameFlag {
        NAME_OF_USER = 1 << 0,
        NAME_IN_DIRECTORY = 1 << 1, /* even if it is absolute */
} NameFlag;

/* Most names are absolute, and outside a chroot() the walk adds nothing to them. */
static __always_inline void finish_absolute_path(Draft *d, uint32_t start) {
        struct task_struct *task = bpf_get_current_task_btf();
        struct fs_struct *fs = task->fs;
        const Root root = { task->start_time, task->nsproxy->mnt_ns, fs->root.mnt, fs->root.dentry };
        uint32_t size = d->record.size;

        if (root.start_time == d->plain_root.start_time &&
            root.mount_namespace == d->plain_root.mount_namespace && root.mount == d->plain_root.mount &&
            root.dentry == d->plain_root.dentry)
                return;

        struct task_struct *plain = current_task();
        finish_path(d, start, (uint64_t) &BPF_CORE_READ(plain, fs)->root);
        if (d->record.size == size)
                d->plain_root = root;
}

static __always_inline void add_path(Draft *d, int directory, const char *name, unsigned flags) {
        uint32_t start = d->record.size;

        if (!add_string(d, name, flags & NAME_OF_USER))
                return;

        if (d->text[start & (TEXT_MAX - 1)] == '/' && !(flags & NAME_IN_DIRECTORY))
                finish_absolute_path(d, start);
        else if (directory == AT_FDCWD) {
                struct task_struct *task = current_task();

                finish_path(d, start, (uint64_t) &BPF_CORE_READ(task, fs)->pwd);
        } else
                finish_path(d, start, (uint64_t) &file_of(directory)->f_path);
}
