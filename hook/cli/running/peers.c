/* SPDX-License-Identifier: MIT */

/* Works out what the kernel's ptrace_may_access() would say. What a security module adds is not seen. */

#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <linux/nsfs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "generator/basic/fileio.h"
#include "generator/basic/map.h"
#include "generator/model/sandbox.h"
#include "peers.h"

enum {
        ID_REAL,
        ID_EFFECTIVE,
        ID_SAVED,
        ID_FILE_SYSTEM
};

void peers_done(Peers *peers) {
        free(peers->items);
}

static uint64_t only_id(const HeldProcess *p, const char *label) {
        uint64_t id = held_process_status_number(p, label, ID_REAL);

        return id == held_process_status_number(p, label, ID_EFFECTIVE) &&
                        id == held_process_status_number(p, label, ID_SAVED) ?
                id :
                UINT64_MAX;
}

static void describe_user_namespace(const HeldProcess *p, Peer *peer) {
        _cleanup_close_ int fd = openat(p->dir_fd, "ns/user", O_RDONLY | O_CLOEXEC);
        _cleanup_close_ int parent_fd = ioctl(fd, NS_GET_PARENT);
        struct statx st;

        if (parent_fd >= 0 && stat_cached(parent_fd, "", &st) >= 0 &&
            ioctl(fd, NS_GET_OWNER_UID, &peer->users_owner) >= 0)
                peer->parent_users = file_info_from_statx(&st).id;
}

static Peer describe(const HeldProcess *p) {
        _cleanup_(strv_done) Strv permitted = { 0 };
        uint64_t uid = only_id(p, "Uid");
        struct stat st;

        /* The files of a process that is not dumpable belong to root. */
        bool dumpable = fstatat(p->dir_fd, "status", &st, 0) >= 0 && st.st_uid == uid;

        held_process_status_words(p, "CapPrm", &permitted);
        return (Peer){ .pid = p->pid,
                       .uid = dumpable ? uid : UINT64_MAX,
                       .gid = only_id(p, "Gid"),
                       .capabilities = strtoull(strv_get(&permitted, 0), NULL, 16),
                       .users = held_process_namespace(p, "user"),
                       .mounts = held_process_namespace(p, "mnt") };
}

static void load(Peers *peers) {
        _cleanup_closedir_ DIR *dir = opendir("/proc");
        _cleanup_(map_done) Map seen = { 0 };

        peers->loaded = true;
        if (!dir)
                return;

        FOREACH_DIRENT(entry, dir) {
                _cleanup_(held_process_done) HeldProcess p = { 0 };

                if (!in_charset(entry->d_name, DIGITS) ||
                    held_process_open((pid_t) strtol(entry->d_name, NULL, 10), &p) < 0)
                        continue;

                Peer peer = describe(&p);
                _cleanup_free_ char *kind =
                        xformat("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64, peer.uid,
                                peer.gid, peer.capabilities, peer.users.inode, peer.mounts.inode);
                if (peer.mounts.inode == 0 || !map_add_key(&seen, kind))
                        continue;

                describe_user_namespace(&p, &peer);
                ARRAY_APPEND(peers->items, peers->n, peer);
        }
}

char *peers_open_to(Peers *peers, const HeldProcess *p, const HeldProcess *manager) {
        uint64_t uid = held_process_status_number(p, "Uid", ID_FILE_SYSTEM),
                 gid = held_process_status_number(p, "Gid", ID_FILE_SYSTEM),
                 capabilities = answer_from_status(p->status, ASK_EFFECTIVE_SET).value;
        FileId users = held_process_namespace(p, "user"), mounts = held_process_namespace(p, "mnt");
        bool in_host_users = same_file(users, held_process_namespace(manager, "user"));
        Buffer pids = { 0 };
        unsigned n = 0;

        if (!peers->loaded)
                load(peers);

        FOREACH_ARRAY(peer, peers->items, peers->n) {
                bool same_users = same_file(users, peer->users);
                bool may_trace =
                        capability_in(capabilities, CAP_SYS_PTRACE) && (same_users || in_host_users);
                bool is_equal = same_users && peer->uid == uid && peer->gid == gid &&
                        (peer->capabilities & ~capabilities) == 0;
                bool owns = peer->parent_users.inode != 0 && same_file(users, peer->parent_users) &&
                        peer->users_owner == held_process_status_number(p, "Uid", ID_EFFECTIVE);

                if ((may_trace || is_equal || owns) && !same_file(mounts, peer->mounts) && n < PEERS_MAX)
                        buffer_addf(&pids, "%s%d", n++ > 0 ? " " : "", peer->pid);
        }
        return buffer_finish(&pids);
}
