/* SPDX-License-Identifier: MIT */

/* Works out what the kernel's ptrace_may_access() would say. What a security module adds is not seen. */

/* A machine may have very many processes, so each fact about one is read only if the cheaper ones leave the
 * answer open, and at most once. */

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/nsfs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/model/sandbox.h"
#include "peers.h"
#include "probe/evidence/process-unit.h"

#define UNREAD UINT64_MAX
#define PROC_NAME_MAX 32

enum {
        ID_REAL,
        ID_EFFECTIVE,
        ID_SAVED,
        ID_FILE_SYSTEM
};

typedef struct Owner {
        uint64_t uid, gid;
} Owner;

/* What decides who may enter a process's /proc/PID/root. A namespace is its inode, or 0 if unknown. */
struct Peer {
        pid_t pid;
        uint64_t users, mounts;
        uint64_t capabilities; /* permitted */
        uint64_t parent_users; /* In this namespace, users_owner has every capability over the process. */
        uid_t users_owner;

        Owner of_directory, of_files;
        bool ids_are_read, has_only_those_ids;
};

/* The service's process, which would enter. */
typedef struct Visitor {
        uint64_t uid, gid, effective_uid;
        uint64_t capabilities;
        uint64_t users;
        bool in_host_users;
} Visitor;

void peers_done(Peers *peers) {
        if (peers->proc)
                (void) closedir(peers->proc);
        free(TAKE(*peers).items);
}

static void load(Peers *peers) {
        peers->proc = opendir("/proc");
        if (!peers->proc)
                return;

        FOREACH_DIRENT(entry, peers->proc)
                if (in_charset(entry->d_name, DIGITS))
                        ARRAY_APPEND(peers->items, peers->n,
                                     (Peer){ .pid = (pid_t) strtol(entry->d_name, NULL, 10),
                                             .users = UNREAD,
                                             .mounts = UNREAD,
                                             .capabilities = UNREAD,
                                             .parent_users = UNREAD,
                                             .of_directory.uid = UNREAD,
                                             .of_files.uid = UNREAD });
}

static const char *name_in_proc(const Peer *peer, const char *file, char name[static PROC_NAME_MAX]) {
        snprintf(name, PROC_NAME_MAX, "%d/%s", peer->pid, file);
        return name;
}

/* From a link such as "mnt:[4026531841]". To follow it, the kernel would have to make an inode. */
static uint64_t namespace_of(int proc_fd, const Peer *peer, const char *link, uint64_t *cached) {
        char name[PROC_NAME_MAX], target[PROC_NAME_MAX] = "";

        if (*cached == UNREAD) {
                const char *bracket =
                        readlinkat(proc_fd, name_in_proc(peer, link, name), target, sizeof(target) - 1) < 0 ?
                        NULL :
                        strchr(target, '[');

                *cached = bracket ? strtoull(bracket + 1, NULL, 10) : 0;
        }
        return *cached;
}

static uint64_t capabilities_of(Peer *peer) {
        struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3,
                                                   .pid = peer->pid };
        struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

        if (peer->capabilities == UNREAD && syscall(SYS_capget, &header, sets) >= 0)
                peer->capabilities = (uint64_t) sets[1].permitted << 32 | sets[0].permitted;
        return peer->capabilities;
}

static bool has_only_id(const HeldProcess *p, const char *label, uint64_t id) {
        for (size_t i = ID_REAL; i <= ID_SAVED; i++)
                if (held_process_status_number(p, label, i) != id)
                        return false;
        return true;
}

/* A process's directory belongs to its effective IDs. What is in there is root's if it is not dumpable. */
static bool belongs_to(int proc_fd, const Peer *peer, const char *file, Owner *cached, const Visitor *v) {
        char name[PROC_NAME_MAX];
        struct stat st;

        if (cached->uid == UNREAD && fstatat(proc_fd, name_in_proc(peer, file, name), &st, 0) >= 0)
                *cached = (Owner){ .uid = st.st_uid, .gid = st.st_gid };
        return cached->uid == v->uid && cached->gid == v->gid;
}

static bool has_ids_of(int proc_fd, Peer *peer, const Visitor *v) {
        if (!belongs_to(proc_fd, peer, "", &peer->of_directory, v) ||
            !belongs_to(proc_fd, peer, "ns", &peer->of_files, v))
                return false;

        if (!peer->ids_are_read) {
                _cleanup_(held_process_done) HeldProcess p = { 0 };

                peer->has_only_those_ids = held_process_open(peer->pid, &p) >= 0 &&
                        has_only_id(&p, "Uid", v->uid) && has_only_id(&p, "Gid", v->gid);
                peer->ids_are_read = true;
        }
        return peer->has_only_those_ids;
}

static void read_user_namespace(int proc_fd, Peer *peer) {
        char name[PROC_NAME_MAX];
        _cleanup_close_ int fd = openat(proc_fd, name_in_proc(peer, "ns/user", name), O_RDONLY | O_CLOEXEC);
        _cleanup_close_ int parent_fd = ioctl(fd, NS_GET_PARENT);
        struct statx st;

        bool found = parent_fd >= 0 && stat_cached(parent_fd, "", &st) >= 0 &&
                ioctl(fd, NS_GET_OWNER_UID, &peer->users_owner) >= 0;
        peer->parent_users = found ? st.stx_ino : 0;
}

static bool owns_user_namespace(const Peers *peers, Peer *peer, const Visitor *v) {
        /* The processes of one namespace mostly follow each other. */
        if (peer->parent_users == UNREAD && peer > peers->items && peer[-1].users == peer->users) {
                peer->parent_users = peer[-1].parent_users;
                peer->users_owner = peer[-1].users_owner;
        }
        if (peer->parent_users == UNREAD)
                read_user_namespace(dirfd(peers->proc), peer);

        return peer->parent_users == v->users && peer->users_owner == v->effective_uid;
}

static bool is_among(uint64_t namespace, const uint64_t *namespaces, size_t n) {
        FOREACH_ARRAY(each, namespaces, n)
                if (*each == namespace)
                        return true;
        return false;
}

static bool is_open_to(const Peers *peers, Peer *peer, const Visitor *v) {
        bool may_trace = capability_in(v->capabilities, CAP_SYS_PTRACE);

        if (may_trace && v->in_host_users)
                return true;
        if (namespace_of(dirfd(peers->proc), peer, "ns/user", &peer->users) != v->users)
                return owns_user_namespace(peers, peer, v);
        return may_trace ||
                ((capabilities_of(peer) & ~v->capabilities) == 0 && has_ids_of(dirfd(peers->proc), peer, v));
}

static char *unit_of(int proc_fd, const Peer *peer) {
        _cleanup_free_ char *cgroups = NULL;
        char name[PROC_NAME_MAX];

        (void) read_text_at(proc_fd, name_in_proc(peer, "cgroup", name), &cgroups);
        return unit_from_cgroups(cgroups ?: "");
}

char *peers_open_to(Peers *peers, const HeldProcess *p, const HeldProcess *manager) {
        uint64_t users = held_process_namespace(p, "user").inode;
        const Visitor visitor = {
                .uid = held_process_status_number(p, "Uid", ID_FILE_SYSTEM),
                .gid = held_process_status_number(p, "Gid", ID_FILE_SYSTEM),
                .effective_uid = held_process_status_number(p, "Uid", ID_EFFECTIVE),
                .capabilities = answer_from_status(p->status, ASK_EFFECTIVE_SET).value,
                .users = users,
                .in_host_users = users == held_process_namespace(manager, "user").inode,
        };

        /* Like the probe, list one process for each mount namespace other than the service's own. */
        uint64_t seen[1 + PEERS_MAX] = { held_process_namespace(p, "mnt").inode };
        size_t n_seen = 1;
        Buffer pids = { 0 };

        if (!peers->proc)
                load(peers);

        FOREACH_ARRAY(peer, peers->items, peers->n) {
                uint64_t mounts = namespace_of(dirfd(peers->proc), peer, "ns/mnt", &peer->mounts);

                if (mounts == 0 || is_among(mounts, seen, n_seen) || !is_open_to(peers, peer, &visitor))
                        continue;

                _cleanup_free_ char *unit = unit_of(dirfd(peers->proc), peer);
                buffer_addf(&pids, "%s%d:%s", n_seen > 1 ? " " : "", peer->pid, unit);
                seen[n_seen++] = mounts;
                if (n_seen == ELEMENTSOF(seen))
                        break;
        }
        return buffer_finish(&pids);
}
