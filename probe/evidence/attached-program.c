/* SPDX-License-Identifier: MIT */

/* Compares the ID of a pinned BPF program with those that a cgroup lists. */

#include <fcntl.h>
#include <linux/bpf.h>

#include "attached-program.h"
#include "calls.h"
#include "generator/lib/basic/fileio.h"

#define PROGRAMS_PER_HOOK_MAX 64

static int program_id(const char *pinned, uint32_t *ret) {
        struct bpf_prog_info info = { 0 };
        union bpf_attr attr;

        /* The kernel wants all of the union that a command does not use to be zero. */
        memset(&attr, 0, sizeof(attr));
        attr.pathname = (uintptr_t) pinned;
        attr.file_flags = BPF_F_RDONLY;
        _cleanup_close_ int fd = TRY_CALL(SYS_bpf, BPF_OBJ_GET, &attr, sizeof(attr));
        if (fd < 0)
                return fd;

        memset(&attr, 0, sizeof(attr));
        attr.info.bpf_fd = (uint32_t) fd;
        attr.info.info_len = sizeof(info);
        attr.info.info = (uintptr_t) &info;
        int r = TRY_CALL(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &attr, sizeof(attr));
        *ret = info.id;
        return r;
}

int program_is_attached(const char *pinned, const char *cgroup, uint64_t hooks) {
        uint32_t wanted, ids[PROGRAMS_PER_HOOK_MAX];
        union bpf_attr attr;
        bool answered = false;

        int r = program_id(pinned, &wanted);
        if (r < 0)
                return r;

        _cleanup_close_ int fd = TRY_CALL(SYS_openat, AT_FDCWD, cgroup, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0)
                return fd == -ENOENT ? -EACCES : fd;

        for (uint32_t hook = 0; hook < 64; hook++) {
                if (!(hooks >> hook & 1))
                        continue;

                memset(&attr, 0, sizeof(attr));
                attr.query.target_fd = (uint32_t) fd;
                attr.query.attach_type = hook;
                attr.query.query_flags = BPF_F_QUERY_EFFECTIVE;
                attr.query.prog_ids = (uintptr_t) ids;
                attr.query.prog_cnt = ELEMENTSOF(ids);

                /* Not every hook is one of a cgroup. */
                r = TRY_CALL(SYS_bpf, BPF_PROG_QUERY, &attr, sizeof(attr));
                answered = answered || r >= 0;
                FOREACH_ARRAY(id, ids, r >= 0 ? attr.query.prog_cnt : 0)
                        if (*id == wanted)
                                return 1;
        }
        return answered ? 0 : r;
}
