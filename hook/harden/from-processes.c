/* SPDX-License-Identifier: MIT */

/* Reads /proc. What a process holds open stands in for a start that was not seen. */

#include <fcntl.h>
#include <sys/xattr.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "hook/process/members.h"
#include "sources.h"

/* By the kernel's name for a socket's protocol. IP and netlink stay allowed without a start anyway. */
static const struct {
        const char *protocols, *family, *capability;
} rare_sockets[] = {
        { .protocols = "PACKET", .family = "AF_PACKET", .capability = "CAP_NET_RAW" },
        { .protocols = "RAW RAWv6", .family = "AF_INET", .capability = "CAP_NET_RAW" },
        { .protocols = "HCI L2CAP RFCOMM", .family = "AF_BLUETOOTH" },
        { .protocols = "CAN_RAW", .family = "AF_CAN" },
        { .protocols = "AF_VSOCK", .family = "AF_VSOCK" },
};

static void add_socket(Profile *p, const HeldProcess *process, const char *fd) {
        _cleanup_free_ char *path = xformat("/proc/self/fd/%d/fd/%s", process->dir_fd, fd);
        char protocol[32] = "";

        (void) getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1);
        FOREACH_ELEMENT(rare, rare_sockets)
                if (!isempty(protocol) && word_in(protocol, rare->protocols)) {
                        usage_add_name(&p->usage, NAME_FAMILY, rare->family);
                        if (rare->capability)
                                usage_add_name(&p->usage, NAME_CAPABILITY, rare->capability);
                }
}

/* A line ends with the inode and the path. */
static void add_bound_paths(Profile *p, const HeldProcess *process, const Map *sockets) {
        _cleanup_(strv_done) Strv lines = { 0 };
        _cleanup_free_ char *table = NULL;

        if (held_process_read(process, "net/unix", &table) >= 0)
                strv_split(&lines, table, "\n");
        STRV_FOREACH(line, &lines) {
                char *path = strstr(*line, " /");
                if (!path)
                        continue;

                *path++ = '\0';
                _cleanup_free_ char *link = xformat("socket:[%s]", (strrchr(*line, ' ') ?: *line) + 1);
                if (map_contains(sockets, link))
                        profile_add_path(p, PATH_LISTEN, path, /* is_folded= */ false);
        }
}

static void add_open_files(Profile *p, const HeldProcess *process) {
        _cleanup_closedir_ DIR *fds =
                fdopendir(openat(process->dir_fd, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        _cleanup_(map_done) Map sockets = { 0 };
        struct stat st;

        if (!fds)
                return;

        FOREACH_DIRENT(entry, fds) {
                _cleanup_free_ char *path = NULL;

                /* The first three are from systemd. */
                if (word_in(entry->d_name, "0 1 2") || read_link_at(dirfd(fds), entry->d_name, &path) < 0)
                        continue;

                if (startswith(path, "socket:") && !profile_has(p, NAME_SEEN, "start")) {
                        (void) map_add_key(&sockets, path);
                        add_socket(p, process, entry->d_name);
                }

                /* A link's mode tells how its file was opened. */
                if (path[0] == '/' && !endswith(path, " (deleted)") && !path_below(path, "/proc") &&
                    fstatat(dirfd(fds), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) >= 0)
                        profile_add_path(p, st.st_mode & S_IWUSR ? PATH_WRITE : PATH_READ, path,
                                         /* is_folded= */ false);
        }
        if (sockets.n > 0)
                add_bound_paths(p, process, &sockets);
}

static uint64_t capability_set(const HeldProcess *process, const char *label) {
        _cleanup_(strv_done) Strv words = { 0 };
        uint64_t set;

        held_process_status_words(process, label, &words);
        return parse_u64(strv_get(&words, 0), 16, &set) >= 0 ? set : 0;
}

static void add_process(Profile *p, const HeldProcess *process) {
        const uint64_t uid = held_process_status_number(process, "Uid", 1);
        _cleanup_free_ char *exe = NULL, *user = xformat("%u", (unsigned) uid);
        const size_t n_before = p->n_programs;

        if (process_is_executor(process) || held_process_read_link(process, "exe", &exe) < 0)
                return;

        /* An upgrade has replaced it. */
        if (endswith(exe, " (deleted)"))
                exe[strlen(exe) - strlen(" (deleted)")] = '\0';

        Program *program = profile_add_program(p, exe, ROLE_MAIN);
        if (program)
                program->was_never_root = (program->was_never_root || p->n_programs > n_before) &&
                        uid != 0 && !program->is_opaque &&
                        !program_imports(program, "setuid seteuid setreuid setresuid");

        const uint64_t permitted = capability_set(process, "CapPrm");
        if (__builtin_popcountll(permitted) * 2 <= __builtin_popcountll(capability_set(process, "CapBnd")))
                p->held_capabilities |= permitted;

        usage_add_name(&p->usage, NAME_USER, user);
        add_open_files(p, process);
}

void profile_add_processes(Profile *p, const char *cgroup) {
        _cleanup_(pids_done) Pids pids = { 0 };

        cgroup_list_processes(cgroup, &pids);
        FOREACH_ARRAY(pid, pids.items, pids.n) {
                _cleanup_(held_process_done) HeldProcess process = { 0 };

                if (held_process_open(*pid, &process) >= 0)
                        add_process(p, &process);
        }
}
