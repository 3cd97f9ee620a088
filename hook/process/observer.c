/* SPDX-License-Identifier: MIT */

/* Answers each question of the rules from /proc, the cgroup and the process's root. */

#include <assert.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/nsfs.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include "cgroup-programs.h"
#include "filter-answers.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/numbers.h"
#include "observer.h"
#include "probe/evidence/attached-program.h"

#define ENTRIES_TRIED_MAX 256
#define DEVICES_MAX 4096
#define LIMIT_NAME_WIDTH 26

/* What we may not read tells nothing about what the process may. */
static Answer failure(int error) {
        return (Answer){ .result = error == -EACCES || error == -EPERM ? -EUNSEEN : error };
}

static Answer text_at(int dir_fd, const char *path) {
        Answer a = { 0 };

        int r = read_text_at(dir_fd, path, &a.text);
        return r < 0 ? failure(r) : a;
}

static Answer join_words(Strv *words) {
        Answer a = { .text = strv_join(words, " ") };

        strv_done(words);
        return a;
}

static Answer groups(const Observer *o) {
        Strv words = { 0 };

        held_process_status_words(o->process, "Groups", &words);
        return join_words(&words);
}

/* Whoever makes a user namespace gets every capability in it, and none outside. */
static bool made_user_namespace(const Observer *o) {
        _cleanup_close_ int fd = openat(o->process->dir_fd, "ns/user", O_RDONLY | O_CLOEXEC);
        FileId of_manager = held_process_namespace(o->manager, "user");
        struct statx st;

        if (fd < 0 || stat_cached(fd, "", &st) < 0 || same_file(file_info_from_statx(&st).id, of_manager))
                return false;
        if (!o->sandbox->private_users.on && o->sandbox->scope == SCOPE_SYSTEM)
                return true;

        _cleanup_close_ int parent = ioctl(fd, NS_GET_PARENT);
        return parent >= 0 && stat_cached(parent, "", &st) >= 0 &&
                !same_file(file_info_from_statx(&st).id, of_manager);
}

/* A process with a user namespace of its own cannot undo the unit's mounts, but may mount over them. */
static bool made_mount_namespace(const Observer *o) {
        _cleanup_close_ int fd =
                o->has_own_users ? openat(o->process->dir_fd, "ns/mnt", O_RDONLY | O_CLOEXEC) : -EBADF;
        _cleanup_close_ int owner = fd < 0 ? fd : ioctl(fd, NS_GET_USERNS);
        struct statx st;

        return owner >= 0 && stat_cached(owner, "", &st) >= 0 &&
                same_file(file_info_from_statx(&st).id, held_process_namespace(o->process, "user"));
}

static Answer capabilities(const Observer *o, Topic topic) {
        return o->has_own_users ? failure(-EUNSEEN) : answer_from_status(o->process->status, topic);
}

/* After the heading there is a line for each resource, in the order of their numbers. */
static Answer limit(const Observer *o, uint64_t resource) {
        _cleanup_(answer_done) Answer file = text_at(o->process->dir_fd, "limits");
        _cleanup_(strv_done) Strv lines = { 0 }, words = { 0 };

        strv_split(&lines, file.text ?: "", "\n");
        const char *line = strv_get(&lines, resource + 1);
        if (strlen(line) <= LIMIT_NAME_WIDTH)
                return failure(-EUNSEEN);

        strv_split(&words, line + LIMIT_NAME_WIDTH, " ");
        return (Answer){ .soft = strv_get_u64(&words, 0), .value = strv_get_u64(&words, 1) };
}

/* The unit's settings are on its own cgroup, whichever one below that the process is in. */
static Answer memberships(const Observer *o) {
        _cleanup_(answer_done) Answer file = text_at(o->process->dir_fd, "cgroup");
        _cleanup_(strv_done) Strv lines = { 0 };

        if (file.result < 0)
                return failure(file.result);

        strv_split(&lines, file.text, "\n");
        STRV_FOREACH(line, &lines) {
                char *path = strchr(*line, '/');

                if (path && path_below(path, o->unit_cgroup))
                        path[strlen(o->unit_cgroup)] = '\0';
        }
        return (Answer){ .text = strv_join(&lines, "\n") };
}

static Answer owner(const char *path) {
        struct stat st;

        return stat(path, &st) < 0 ? failure(negative_errno()) : (Answer){ .value = st.st_uid };
}

static uint64_t timespec_usec(struct timespec t) {
        return (uint64_t) t.tv_sec * USEC_PER_SEC + (uint64_t) t.tv_nsec / 1000;
}

/* By ctime, because packages and copies keep the mtime. */
static Answer predates(const Observer *o, const char *file) {
        struct timespec now, uptime;
        struct stat st;

        /* A generator writes its files anew at every reload. */
        if (path_is_generated(file) || stat(file, &st) < 0 || clock_gettime(CLOCK_REALTIME, &now) < 0 ||
            clock_gettime(CLOCK_BOOTTIME, &uptime) < 0)
                return failure(-EUNSEEN);

        /* The start time is rounded down to a tick. */
        uint64_t started = timespec_usec(now) - timespec_usec(uptime) + o->start_usec +
                USEC_PER_SEC / (uint64_t) sysconf(_SC_CLK_TCK);
        return (Answer){ .result = timespec_usec(st.st_ctim) > started };
}

static int load_walk(Observer *o) {
        if (o->walk.process || o->walk_error < 0)
                return o->walk_error;
        if (o->has_own_root || made_mount_namespace(o) || held_process_root(o->process).inode == 0 ||
            root_walk_open(o->process, &o->walk) < 0)
                return o->walk_error = -EUNSEEN;

        accessor_load(o->process, o->manager, &o->accessor);
        return 0;
}

static bool may_write_in(Observer *o, const Inode *dir) {
        _cleanup_free_ char *path = xstrdup(dir->path);
        _cleanup_(strv_done) Strv names = { 0 };

        if (accessor_may(&o->accessor, dir, W_OK) >= 0)
                return true;
        if (accessor_may(&o->accessor, dir, X_OK) >= 0)
                (void) inode_list(dir, 1 << DT_DIR | 1 << DT_REG, ENTRIES_TRIED_MAX, &names);

        STRV_FOREACH(name, &names) {
                _cleanup_free_ char *child = path_join(path, *name);

                if (!map_contains(&o->walk.mounts.by_path, child)) {
                        const Inode *inode = root_walk_find(&o->walk, "/", child, /* follow= */ false);

                        if (!S_ISLNK(inode->st.stx_mode) && accessor_may(&o->accessor, inode, W_OK) >= 0)
                                return true;
                }
        }
        return false;
}

static int device_access(const Observer *o, const Inode *inode, int mode) {
        _cleanup_free_ char *cgroup = held_process_cgroup(o->process);
        const FileInfo device = file_info_from_statx(&inode->st);

        return S_ISCHR(device.mode) || S_ISBLK(device.mode) ? cgroup_programs_device(cgroup, &device, mode) :
                                                              0;
}

static Answer ask_about_path(Observer *o, const Question *q) {
        _cleanup_free_ char *root =
                xstrndup(q->subject ?: "", q->topic == ASK_RESOLVED ? q->arguments[0] : 0);
        const int mode = (int) q->arguments[0];
        Strv names = { 0 };

        int r = load_walk(o);
        if (r < 0)
                return failure(r);
        if (q->topic == ASK_MOUNTS)
                return (Answer){ .text = xstrdup(o->walk.mountinfo) };

        const Inode *inode = root_walk_find(&o->walk, root, q->subject ? q->subject + strlen(root) : "/dev",
                                            q->topic != ASK_LINK);
        if (q->topic == ASK_RESOLVED && !isempty(inode->path))
                return (Answer){ .text = path_join("/",
                                                   path_below(inode->path, isempty(root) ? "/" : root) ?:
                                                           inode->path) };
        if (q->topic == ASK_ACCESS)
                return (Answer){ .result = accessor_may(&o->accessor, inode, mode) };
        if (inode->error < 0)
                return failure(inode->error);

        switch (q->topic) {
        case ASK_WRITABLE:
                return (Answer){ .result = may_write_in(o, inode) };
        case ASK_DEVICES:
                /* A device may be bound over a regular file. */
                r = inode_list(inode, 1 << DT_CHR | 1 << DT_BLK | 1 << DT_REG, DEVICES_MAX, &names);
                return r < 0 ? failure(r) : join_words(&names);
        case ASK_DEVICE_ACCESS:
                return (Answer){ .result = device_access(o, inode, mode) };
        default:
                return (Answer){ .file = file_info_from_statx(&inode->st) };
        }
}

static Answer ask_about_calls(Observer *o, const Question *q) {
        if (answer_from_status(o->process->status, ASK_SECCOMP_MODE).value != 0 && o->filters.n == 0) {
                if (o->read_filters && o->filters_error == 0)
                        o->filters_error = filters_read(o->process, &o->filters);
                if (o->filters.n == 0)
                        return failure(-EUNSEEN);
        }
        return answer_from_filters(&o->filters, o->sandbox, q);
}

static Answer ask_about_programs(const Observer *o, const Question *q) {
        _cleanup_free_ char *cgroup = held_process_cgroup(o->process),
                            *dir = path_join("/sys/fs/cgroup", cgroup);

        if (q->topic == ASK_PROGRAM)
                return (Answer){ .result = program_is_attached(q->subject, dir, q->arguments[0]) };

        return (Answer){ .result = q->topic == ASK_SEND ?
                                 cgroup_programs_send(cgroup, q->subject) :
                                 cgroup_programs_bind(cgroup, (unsigned) q->arguments[0]) };
}

static Answer ask_about_io_uring(Observer *o) {
        _cleanup_(answer_done) Answer disabled = text_at(AT_FDCWD, "/proc/sys/kernel/io_uring_disabled"),
                                      group = text_at(AT_FDCWD, "/proc/sys/kernel/io_uring_group"),
                                      own_groups = groups(o);
        long level = strtol(disabled.text ?: "", NULL, 10);
        _cleanup_free_ char *gid = xformat("%ld", strtol(group.text ?: "", NULL, 10));
        bool admitted = capability_in(capabilities(o, ASK_EFFECTIVE_SET).value, CAP_SYS_ADMIN) ||
                word_in(gid, own_groups.text);

        if (level > 1 || (level == 1 && !admitted))
                return (Answer){ .result = -EPERM };
        return ask_about_calls(o, &(Question){ .topic = ASK_CALL, .subject = "io_uring_setup" });
}

static Answer ask_about_peers(Observer *o) {
        if (!o->peers || load_walk(o) < 0)
                return failure(-EUNSEEN);

        const Mount *proc = mount_table_find(&o->walk.mounts, "/proc");
        bool sees_them = proc && streq(proc->type, "proc") &&
                same_file(held_process_namespace(o->process, "pid"),
                          held_process_namespace(o->manager, "pid"));

        return (Answer){ .text = sees_them ? peers_open_to(o->peers, o->process, o->manager) : xstrdup("") };
}

static Answer peer_mounts(const char *pid) {
        _cleanup_free_ char *path = xformat("/proc/%s/mountinfo", pid);

        return text_at(AT_FDCWD, path);
}

static Answer observe(Evidence *e, const Question *q) {
        Observer *o = (Observer *) e;
        FileId id;

        switch (q->topic) {
        /* A set-user-ID program changes only the effective IDs, and the real ones can be taken up again. */
        case ASK_UID:
                return (Answer){ .value = held_process_status_number(o->process, "Uid", 0) };
        case ASK_GID:
                return (Answer){ .value = held_process_status_number(o->process, "Gid", 0) };
        case ASK_GROUPS:
                return groups(o);
        case ASK_PID:
                return (Answer){ .value = held_process_inner_pid(o->process) };
        case ASK_NO_NEW_PRIVS:
        case ASK_SECCOMP_MODE:
        case ASK_UMASK:
                return answer_from_status(o->process->status, q->topic);
        case ASK_BOUNDING_SET:
        case ASK_AMBIENT_SET:
        case ASK_EFFECTIVE_SET:
                return capabilities(o, q->topic);
        case ASK_LIMIT:
                return limit(o, q->arguments[0]);
        case ASK_PREDATES:
                return predates(o, q->subject);
        case ASK_NAMESPACE:
                id = held_process_namespace(o->process, q->subject);
                return id.inode == 0 ? failure(-EUNSEEN) : (Answer){ .file.id = id };
        case ASK_PROCESS_FILE:
                return streq(q->subject, "cgroup") ? memberships(o) :
                                                     text_at(o->process->dir_fd, q->subject);
        case ASK_CGROUP_FILE:
                return text_at(AT_FDCWD, q->subject);
        case ASK_CGROUP_OWNER:
                return owner(q->subject);
        case ASK_DELEGATION_MARK:
                return failure(MIN(RET_NERRNO(getxattr(q->subject, "user.delegate", NULL, 0)), 0));
        case ASK_MOUNTS:
        case ASK_RESOLVED:
        case ASK_FILE:
        case ASK_LINK:
        case ASK_WRITABLE:
        case ASK_ACCESS:
        case ASK_DEVICES:
        case ASK_DEVICE_ACCESS:
                return ask_about_path(o, q);
        case ASK_CALL:
        case ASK_PRIVILEGED_CALL:
        case ASK_DENIED_CALLS:
        case ASK_FOREIGN_CALL:
        case ASK_WRITE_EXECUTE:
                return ask_about_calls(o, q);
        case ASK_PROGRAM:
        case ASK_SEND:
        case ASK_BIND:
                return ask_about_programs(o, q);
        case ASK_IO_URING:
                return ask_about_io_uring(o);
        case ASK_PEERS:
                return ask_about_peers(o);
        case ASK_PEER_MOUNTS:
                return peer_mounts(q->subject);
        default:
                return failure(-EUNSEEN);
        }
}

void observer_init(Observer *o) {
        assert(o->process && o->manager);
        assert(!o->sandbox == !o->unit_cgroup);

        o->evidence = (Evidence){ .ask = observe, .running = true };
        o->has_own_users = o->sandbox && made_user_namespace(o);
}

void observer_forget_paths(Observer *o) {
        root_walk_done(&o->walk);
        accessor_done(&o->accessor);
        o->walk_error = 0;
}

void observer_done(Observer *o) {
        observer_forget_paths(o);
        filters_done(&o->filters);
}
