/* SPDX-License-Identifier: MIT */

/* Answers questions about files from below the root of PID 1, with the credentials of an actor. */

#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <linux/capability.h>
#include <poll.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "hook/process/permissions.h"
#include "outside-kernel.h"
#include "outside.h"

struct Outside {
        Evidence evidence;
        Actor actor;
        HeldProcess manager;
        int mountinfo_fd; /* It tells of each change of the manager's mounts. */
        RootWalk walk;    /* Between two questions it holds only the table of mounts. */
};

static int access_as(const Actor *actor, const Inode *inode, int mode, Accessor credentials) {
        _cleanup_(accessor_done) Accessor a = credentials;

        a.in_host_users = true;
        FOREACH_ARRAY(group, actor->groups, MIN(actor->n_groups, ACTOR_GROUPS_MAX))
                strv_consume(&a.groups, xformat("%" PRIu32, *group));
        return accessor_may(&a, inode, mode);
}

static Answer describe_mount(const Mount *m) {
        if (!m)
                return (Answer){ .result = -EUNSEEN };

        return (Answer){
                .value = (m->read_only ? ST_RDONLY : 0U) | (m->noexec ? ST_NOEXEC : 0U) |
                        (m->nosuid ? ST_NOSUID : 0U) | (m->nodev ? ST_NODEV : 0U),
                .soft = strtoull(m->id, NULL, 10),
                .text = xstrdup(m->type),
        };
}

static Answer describe_node(const Inode *inode) {
        Answer a = {
                .result = (inode->st.stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND)) != 0,
                .file = file_info_from_statx(&inode->st),
                .value = inode->st.stx_uid,
                .soft = inode->st.stx_gid,
        };

        /* Those of a process in /proc lead elsewhere than their text says. */
        if (S_ISLNK(inode->st.stx_mode) && !(inode->mount && streq(inode->mount->type, "proc")))
                (void) read_link_at(inode->fd, "", &a.text);
        return a;
}

static Answer file_capabilities(const Inode *inode) {
        _cleanup_free_ char *path = xformat("/proc/self/fd/%d", inode->fd);
        struct vfs_cap_data c = { 0 };

        /* A longer value is for the root of some user namespace. */
        if (getxattr(path, "security.capability", &c, sizeof(c)) < 0)
                return (Answer){ 0 };
        return (Answer){ .value = (uint64_t) le32toh(c.data[1].permitted) << 32 |
                                 le32toh(c.data[0].permitted) };
}

static char *find_loader(int fd, const ElfW(Ehdr) * header) {
        char name[PATH_MAX];
        ElfW(Phdr) segment;

        /* Linkers put it among the first few. */
        for (size_t i = 0; header->e_phentsize == sizeof(segment) && i < MIN(header->e_phnum, 16U); i++) {
                if (pread(fd, &segment, sizeof(segment), (off_t) (header->e_phoff + i * sizeof(segment))) !=
                    sizeof(segment))
                        break;

                ssize_t n = segment.p_type == PT_INTERP ?
                        pread(fd, name, sizeof(name), (off_t) segment.p_offset) :
                        0;
                if (n > 0)
                        return xstrndup(name, strnlen(name, (size_t) n));
        }
        return NULL;
}

static Answer interpreter(const Inode *inode) {
        _cleanup_free_ char *path = xformat("/proc/self/fd/%d", inode->fd);
        union {
                char line[256];
                ElfW(Ehdr) header;
        } start = { 0 };

        /* Reading anything else may have an effect. */
        if (!S_ISREG(inode->st.stx_mode) || !inode->mount || mount_is_kernel_api(inode->mount))
                return (Answer){ 0 };

        _cleanup_close_ int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0 || read(fd, start.line, sizeof(start.line) - 1) < 0)
                return (Answer){ .result = -EUNSEEN };

        const char *name = startswith(start.line, "#!");
        if (!name)
                return (Answer){ .text = startswith(start.line, ELFMAG) ? find_loader(fd, &start.header) :
                                                                          NULL };

        name += strspn(name, " \t");
        return (Answer){ .text = xstrndup(name, strcspn(name, " \t\n")) };
}

static Answer count_files(const Inode *directory, size_t limit) {
        _cleanup_(strv_done) Strv names = { 0 };

        int r = inode_list(directory, 1 << DT_REG | 1 << DT_UNKNOWN, limit, &names);
        return (Answer){ .result = r, .value = names.n };
}

static Answer answer_about_inode(const Actor *actor, const Inode *inode, const Question *q) {
        const int mode = (int) q->arguments[0];

        switch (q->topic) {
        case ASK_RESOLVED:
                return isempty(inode->path) ? (Answer){ .result = inode->error } :
                                              (Answer){ .text = xstrdup(inode->path) };
        case ASK_MOUNT:
                return describe_mount(inode->mount);
        case ASK_ACCESS:
                return (Answer){ .result = access_as(actor, inode, mode,
                                                     (Accessor){ .uid = actor->uid,
                                                                 .gid = actor->gid,
                                                                 .capabilities = actor->capabilities }) };
        case ASK_ACCESS_AS:
                return (Answer){ .result = access_as(actor, inode, mode,
                                                     (Accessor){ .uid = q->arguments[1],
                                                                 .gid = q->arguments[2],
                                                                 .capabilities = q->arguments[3] }) };
        default:
                break;
        }

        /* What we may not look at tells nothing about what the actor may. */
        if (inode->error < 0)
                return (Answer){ .result = inode->error == -EACCES ? -EUNSEEN : inode->error };

        switch (q->topic) {
        case ASK_NODE:
                return describe_node(inode);
        case ASK_FILE_CAPABILITIES:
                return file_capabilities(inode);
        case ASK_INTERPRETER:
                return interpreter(inode);
        case ASK_ENTRIES:
                return count_files(inode, q->arguments[0]);
        default:
                return (Answer){ .file = file_info_from_statx(&inode->st) };
        }
}

static int refresh_mounts(Outside *o) {
        if (poll(&(struct pollfd){ .fd = o->mountinfo_fd, .events = POLLPRI }, 1, 0) != 0 ||
            o->walk.outdated)
                root_walk_done(&o->walk);

        return o->walk.process ? 0 : root_walk_open(&o->manager, &o->walk);
}

static Answer answer_about_path(Outside *o, const Question *q) {
        if (refresh_mounts(o) < 0)
                return (Answer){ .result = -EUNSEEN };

        const Inode *inode =
                root_walk_find(&o->walk, "/", q->subject, q->topic != ASK_LINK && q->topic != ASK_NODE);
        Answer a = answer_about_inode(&o->actor, inode, q);

        root_walk_forget(&o->walk);
        return a;
}

static Answer answer(Evidence *e, const Question *q) {
        Outside *o = (Outside *) e;

        switch (q->topic) {
        case ASK_RESOLVED:
        case ASK_FILE:
        case ASK_LINK:
        case ASK_NODE:
        case ASK_MOUNT:
        case ASK_ACCESS:
        case ASK_ACCESS_AS:
        case ASK_FILE_CAPABILITIES:
        case ASK_INTERPRETER:
        case ASK_ENTRIES:
                return answer_about_path(o, q);
        default:
                return answer_from_kernel(&o->manager, &o->actor, q);
        }
}

int outside_open_at(pid_t manager, Outside **ret) {
        _cleanup_(outside_close) Outside *o = xcalloc(1, sizeof(Outside));

        *o = (Outside){ .evidence = { .ask = answer, .running = true }, .mountinfo_fd = -EBADF };

        int r = held_process_open(manager, &o->manager);
        if (r >= 0)
                r = o->mountinfo_fd =
                        RET_NERRNO(openat(o->manager.dir_fd, "mountinfo", O_RDONLY | O_CLOEXEC));
        if (r < 0)
                return r;

        /* Without CAP_SYS_PTRACE, nothing would ever be blamed. */
        if (held_process_root(&o->manager).inode == 0)
                return -EACCES;

        *ret = TAKE(o);
        return 0;
}

int outside_open(Outside **ret) {
        return outside_open_at(1, ret);
}

void outside_close(Outside **outside) {
        Outside *o = TAKE(*outside);

        if (!o)
                return;

        root_walk_done(&o->walk);
        closep(&o->mountinfo_fd);
        held_process_done(&o->manager);
        free(o);
}

Evidence *outside_for(Outside *outside, const Actor *actor) {
        outside->actor = *actor;
        return &outside->evidence;
}
