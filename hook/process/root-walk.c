/* SPDX-License-Identifier: MIT */

/* Resolves a path one name at a time below /proc/PID/root. */

#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "root-walk.h"

#define SYMLINKS_MAX 40
#define INODES_KEPT_MAX 256 /* Each holds a descriptor. */

static void inode_free(void *p) {
        Inode *inode = p;

        closep(&inode->fd);
        free((char *) inode->path);
        free(inode);
}

int root_walk_open(const HeldProcess *process, RootWalk *ret) {
        RootWalk w = { .process = process };

        int r = held_process_read(process, "mountinfo", &w.mountinfo);
        if (r < 0)
                return r;

        mount_table_parse(xstrdup(w.mountinfo), &w.mounts);
        *ret = w;
        return 0;
}

void root_walk_forget(RootWalk *w) {
        map_done_with(&w->inodes, inode_free);
}

void root_walk_done(RootWalk *w) {
        root_walk_forget(w);
        mount_table_done(&w->mounts);
        free(TAKE(*w).mountinfo);
}

/* If the file system that this program was started from were dead, it would not be running. */
static bool may_block(const Mount *m) {
        struct statx own;

        if (!m || !mount_may_block(m))
                return false;
        if (stat_cached(AT_FDCWD, "/", &own) < 0)
                return true;

        _cleanup_free_ char *device = xformat("%u:%u", own.stx_dev_major, own.stx_dev_minor);
        return !streq(device, m->device);
}

static int open_inode(RootWalk *w, Inode *inode) {
        const Inode *parent = inode->parent;
        bool crosses = !parent || parent->mount != inode->mount;
        const struct open_how how = {
                .flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
                .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS | (crosses ? 0 : RESOLVE_NO_XDEV),
        };

        if (may_block(inode->mount))
                return -EUNSEEN;
        if (parent && parent->error < 0)
                return parent->error;

        int r = inode->fd = RET_NERRNO(
                parent ? syscall(SYS_openat2, parent->fd, path_basename(inode->path), &how, sizeof(how)) :
                         openat(w->process->dir_fd, "root", O_PATH | O_CLOEXEC));
        if (r >= 0)
                r = stat_cached(inode->fd, "", &inode->st);

        if (r == -EXDEV ||
            (r >= 0 && inode->mount && (inode->st.stx_mask & STATX_MNT_ID) &&
             inode->st.stx_mnt_id != strtoull(inode->mount->id, NULL, 10))) {
                w->outdated = true;
                return -EUNSEEN;
        }
        return r;
}

static const Inode *step(RootWalk *w, const Inode *parent, const char *name) {
        _cleanup_free_ char *path = parent ? path_join(parent->path, name) : xstrdup("/");
        Inode *inode = map_get(&w->inodes, path);

        if (inode)
                return inode;

        inode = *map_ensure(&w->inodes, path) = xcalloc(1, sizeof(Inode));
        *inode = (Inode){ .path = TAKE(path), .fd = -EBADF, .parent = parent };
        inode->mount = map_get(&w->mounts.by_path, inode->path) ?: parent ? (void *) parent->mount : NULL;
        inode->error = open_inode(w, inode);
        return inode;
}

/* NULL if it cannot be followed by its text, like the links to a process's root and namespaces. */
static char *link_target(const RootWalk *w, const Inode *link) {
        bool in_proc = link->mount && streq(link->mount->type, "proc");
        char *target = NULL;

        if (in_proc && STR_IN_SET(path_basename(link->path), "self", "thread-self"))
                return xformat("%" PRIu64, held_process_inner_pid(w->process));
        if (!in_proc || streq(link->parent->path, link->mount->path))
                (void) read_link_at(link->fd, "", &target);
        return target;
}

static const Inode *walk(RootWalk *w, const Inode *root, const char *path, bool follow) {
        static const Inode loop = { .path = "", .error = -ELOOP },
                           unseen = { .path = "", .error = -EUNSEEN };
        _cleanup_free_ char *todo = xstrdup(path);
        unsigned n_followed = 0;

        const Inode *at = root;
        for (const char *p = todo; *(p += strspn(p, "/"));) {
                _cleanup_free_ char *name = xstrndup(p, strcspn(p, "/"));

                p += strlen(name);
                if (streq(name, "."))
                        continue;

                if (!streq(name, ".."))
                        at = step(w, at, name);
                else if (at != root)
                        at = at->parent;
                if (at->error < 0 || !S_ISLNK(at->st.stx_mode) || (!follow && isempty(p)))
                        continue;
                if (++n_followed > SYMLINKS_MAX)
                        return &loop;

                _cleanup_free_ char *target = link_target(w, at);
                if (!target)
                        return &unseen;

                at = target[0] == '/' ? root : at->parent;
                replace_string(&todo, xformat("%s%s", target, p));
                p = todo;
        }
        return at;
}

const Inode *root_walk_find(RootWalk *w, const char *root, const char *path, bool follow) {
        if (w->inodes.n > INODES_KEPT_MAX)
                root_walk_forget(w);

        const Inode *top = walk(w, step(w, NULL, NULL), root, /* follow= */ true);
        return isempty(top->path) ? top : walk(w, top, path, follow);
}

int inode_list(const Inode *dir, unsigned types, size_t n_max, Strv *ret) {
        if (dir->error < 0)
                return dir->error;
        if (dir->st.stx_attributes & STATX_ATTR_AUTOMOUNT)
                return -EUNSEEN;

        int fd = openat(dir->fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        _cleanup_closedir_ DIR *stream = fd < 0 ? NULL : fdopendir(fd);
        if (!stream)
                return negative_errno();

        FOREACH_DIRENT(entry, stream) {
                if (ret->n >= n_max)
                        break;
                if (types >> entry->d_type & 1)
                        strv_add(ret, entry->d_name);
        }
        return 0;
}
