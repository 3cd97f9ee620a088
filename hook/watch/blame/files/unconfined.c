/* SPDX-License-Identifier: MIT */

/* Repeats, on the host's files, what the kernel asks of each kind of act. */

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "hook/watch/blame/calls/capabilities.h"
#include "unconfined.h"

Identity identity_confined(const Access *a) {
        const Actor *actor = &a->event->actor;

        return (Identity){ .uid = actor->uid,
                           .gid = actor->gid,
                           .capabilities = actor->in_user_namespace ? 0 : actor->capabilities };
}

/* Whether the kernel ignores a program's bit for this ID. PrivateUsers= maps root, and the unit's own. */
static bool is_withheld(const Access *a, uint32_t id) {
        return a->event->actor.no_new_privs ||
                (has_private_users(a->blame, a->event) && id != 0 &&
                 STR_IN_SET(a->sandbox->private_users.word, "yes", "self"));
}

Identity identity_unconfined(const Access *a) {
        const Actor *actor = &a->event->actor;
        Identity as = identity_confined(a);

        if ((actor->program_mode & S_ISUID) && is_withheld(a, actor->program_uid))
                as.uid = actor->program_uid;
        if ((actor->program_mode & S_ISGID) && (actor->program_mode & S_IXGRP) &&
            is_withheld(a, actor->program_gid))
                as.gid = actor->program_gid;
        as.capabilities |= capabilities_lost(a->blame, a->event);
        return as;
}

bool host_mount_has(const Access *a, const char *on_host, uint64_t flags) {
        _cleanup_(answer_done) Answer mount =
                on_host ? ask(a->blame->outside, ASK_MOUNT, on_host) : (Answer){ 0 };

        return mount.value & flags;
}

bool access_is_chown(const Access *a) {
        return access_is_call(a, "chown lchown fchown fchownat chown32 lchown32 fchown32");
}

static int try_access(const Access *a, const char *on_host, unsigned mode, Identity as) {
        if (!on_host || access_private_directory(a, on_host))
                return -EUNSEEN;

        return ASK(a->blame->outside, ASK_ACCESS_AS, .subject = on_host,
                   .arguments = { mode, as.uid, as.gid, as.capabilities })
                .result;
}

static bool acts_as_owner(const Node *node, Identity as) {
        return node->uid == as.uid || capability_in(as.capabilities, CAP_FOWNER);
}

static bool may_chown(const Access *a, const Node *node, Identity as) {
        const Event *e = a->event;
        const uint64_t *ids = e->arguments + (access_is_call(a, "fchownat") ? 2 : 1);
        uint32_t uid = (uint32_t) ids[0], gid = (uint32_t) ids[1];
        bool has_group = gid == UINT32_MAX || gid == node->gid || gid == as.gid;

        FOREACH_ARRAY(group, e->actor.groups, MIN(e->actor.n_groups, ACTOR_GROUPS_MAX))
                has_group = has_group || *group == gid;

        return capability_in(as.capabilities, CAP_CHOWN) ||
                (node->uid == as.uid && (uid == UINT32_MAX || uid == node->uid) && has_group);
}

static int try_name(const Access *a, const Target *t, Identity as) {
        const Event *e = a->event;
        bool removes = e->act == ACT_REMOVE || e->act == ACT_RENAME, exists = t->node.error >= 0;

        int r = try_access(a, t->directory_on_host, W_OK | X_OK, as);
        if (r < 0)
                return r;
        if (!removes)
                return exists ? -EEXIST : 0;

        /* A program that clears the way for a socket expects ENOENT, and may give up at any other error. */
        if (!exists && e->act == ACT_REMOVE && e->error == EROFS)
                return 0;

        /* One that cannot rename a file may copy and remove it before we look. */
        if (!exists)
                return t->is_second || e->error == EXDEV || e->error == EBUSY ? 0 : t->node.error;

        Node directory = access_node(a, t->directory_on_host);
        if ((directory.mode & S_ISVTX) && directory.uid != as.uid && !acts_as_owner(&t->node, as))
                return -EPERM;
        return t->node.is_locked ? -EPERM : 0;
}

static int try_file(const Access *a, const Target *t, Identity as) {
        const Event *e = a->event;
        const Node *node = &t->node;

        int r = try_access(a, t->directory_on_host, X_OK, as);
        if (node->error < 0 || (r < 0 && r != -EUNSEEN))
                return e->act == ACT_LINK && e->error == EXDEV ? r : node->error ?: r;

        switch (e->act) {
        case ACT_OPEN:
                if ((e->open_flags & O_CREAT) && (e->open_flags & O_EXCL))
                        return -EEXIST;
                if (S_ISDIR(node->mode) && t->writes && (e->open_flags & O_TMPFILE) != O_TMPFILE)
                        return -EISDIR;
                if ((e->open_flags & O_NOATIME) && !acts_as_owner(node, as))
                        return -EPERM;
                break;
        case ACT_CHANGE:
                if (access_is_call(a, "truncate ftruncate truncate64 ftruncate64"))
                        break;
                if (node->is_locked)
                        return -EPERM;
                if (access_is_chown(a))
                        return may_chown(a, node, as) ? 0 : -EPERM;
                if (acts_as_owner(node, as))
                        return 0;
                /* Whoever may write to a file may touch it, and give it attributes. */
                if (e->error == EPERM || access_is_call(a, "chmod fchmod fchmodat fchmodat2"))
                        return -EPERM;
                break;
        case ACT_LINK: /* as with fs.protected_hardlinks=1, which systemd sets */
                return acts_as_owner(node, as) ? 0 : try_access(a, t->on_host, R_OK | W_OK, as);
        case ACT_CONNECT:
                return S_ISSOCK(node->mode) ? try_access(a, t->on_host, W_OK, as) : -ECONNREFUSED;
        case ACT_EXECUTE:
                if (!access_is_call(a, "mmap mmap2"))
                        return S_ISREG(node->mode) ? try_access(a, t->on_host, X_OK, as) : -EACCES;
                return host_mount_has(a, t->on_host, ST_NOEXEC) ? -EPERM : 0;
        default:
                break;
        }

        if (S_ISLNK(node->mode) && !e->follows)
                return 0;
        return try_access(a, t->on_host, e->access | (t->writes ? W_OK : 0), as);
}

int target_try(const Access *a, const Target *t, Identity as) {
        /* The table of mounts tells this even of a file system that we do not look into. */
        if (t->writes && !node_is_device(&t->node) &&
            host_mount_has(a, t->changes_directory ? t->directory_on_host : t->on_host, ST_RDONLY))
                return -EROFS;

        return t->changes_directory ? try_name(a, t, as) : try_file(a, t, as);
}

int access_try(const Access *a, Identity as) {
        int result = 0;

        FOREACH_ARRAY(t, a->targets, a->n_targets) {
                int r = target_try(a, t, as);
                if (r < 0 && r != -EUNSEEN)
                        return r;
                result = result ?: r;
        }
        return result;
}

bool access_may_work_unconfined(const Access *a) {
        int r = access_try(a, identity_unconfined(a));

        return r >= 0 || r == -EUNSEEN;
}
