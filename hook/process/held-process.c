/* SPDX-License-Identifier: MIT */

/* Holds a process by a pidfd and its directory in /proc, and parses the files there. */

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/unit/numbers.h"
#include "held-process.h"

/* The fields of /proc/PID/stat that follow the name, and two of the kernel's task flags. */
enum {
        STAT_PARENT = 1,
        STAT_SESSION = 3,
        STAT_FLAGS = 6,
        STAT_START_TIME = 19
};
#define PF_EXITING 0x04
#define PF_FORKNOEXEC 0x40

int stat_cached(int dir_fd, const char *name, struct statx *ret) {
        return RET_NERRNO(statx(dir_fd, name, AT_EMPTY_PATH | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC,
                                STATX_BASIC_STATS | STATX_MNT_ID, ret));
}

FileInfo file_info_from_statx(const struct statx *st) {
        return (FileInfo){
                .id = { .device = makedev(st->stx_dev_major, st->stx_dev_minor), .inode = st->stx_ino },
                .mode = st->stx_mode,
                .device_number = makedev(st->stx_rdev_major, st->stx_rdev_minor),
        };
}

int read_text_at(int dir_fd, const char *name, char **ret) {
        _cleanup_close_ int fd = openat(dir_fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        _cleanup_(buffer_done) Buffer b = { 0 };

        int r = fd < 0 ? negative_errno() : read_fd(fd, &b);
        if (r < 0)
                return r;

        *ret = xstrdup(strip_whitespace(b.text));
        return 0;
}

int read_link_at(int dir_fd, const char *name, char **ret) {
        char target[PATH_MAX];

        ssize_t n = readlinkat(dir_fd, name, target, sizeof(target));
        if (n < 0)
                return negative_errno();

        *ret = xstrndup(target, (size_t) n);
        return 0;
}

int held_process_read(const HeldProcess *p, const char *name, char **ret) {
        return read_text_at(p->dir_fd, name, ret);
}

int held_process_read_link(const HeldProcess *p, const char *name, char **ret) {
        return read_link_at(p->dir_fd, name, ret);
}

/* The process chooses its name, which may hold spaces and brackets. */
static int read_stat(int dir_fd, char **ret_name, Strv *ret_fields) {
        _cleanup_free_ char *text = NULL;

        int r = read_text_at(dir_fd, "stat", &text);
        if (r < 0)
                return r;

        const char *open = strchr(text, '('), *close = strrchr(text, ')');
        if (!open || !close)
                return -ESRCH;

        if (ret_name)
                *ret_name = xstrndup(open + 1, (size_t) (close - open - 1));
        strv_split(ret_fields, close + 1, " ");
        return 0;
}

static bool task_is_intact(int dir_fd) {
        _cleanup_(strv_done) Strv fields = { 0 };

        return read_stat(dir_fd, NULL, &fields) >= 0 && !(strv_get_u64(&fields, STAT_FLAGS) & PF_EXITING);
}

bool held_process_is_intact(const HeldProcess *p) {
        return task_is_intact(p->dir_fd) &&
                poll(&(struct pollfd){ .fd = p->pidfd, .events = POLLIN }, 1, 0) == 0;
}

/* A process lives on after its first thread has ended. */
static void follow_other_thread(HeldProcess *p) {
        int fd = openat(p->dir_fd, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        _cleanup_closedir_ DIR *dir = fd < 0 ? NULL : fdopendir(fd);

        if (!dir)
                return;

        FOREACH_DIRENT(entry, dir) {
                _cleanup_close_ int thread = openat(fd, entry->d_name, O_PATH | O_DIRECTORY | O_CLOEXEC);

                if (thread >= 0 && task_is_intact(thread)) {
                        (void) dup3(thread, p->dir_fd, O_CLOEXEC);
                        return;
                }
        }
}

int held_process_open(pid_t pid, HeldProcess *ret) {
        _cleanup_(held_process_done) HeldProcess p = { .pid = pid, .dir_fd = -EBADF };
        _cleanup_free_ char *path = xformat("/proc/%d", pid);
        _cleanup_(strv_done) Strv fields = { 0 };

        int r = p.pidfd = RET_NERRNO(syscall(SYS_pidfd_open, pid, 0));
        if (r >= 0)
                r = p.dir_fd = RET_NERRNO(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
        if (r >= 0)
                r = read_stat(p.dir_fd, &p.name, &fields);
        if (r >= 0 && (strv_get_u64(&fields, STAT_FLAGS) & PF_EXITING))
                follow_other_thread(&p);
        if (r >= 0)
                r = held_process_read(&p, "status", &p.status);
        if (r < 0)
                return r == -ENOENT || r == -EINVAL ? -ESRCH : r;
        if (!held_process_is_intact(&p))
                return -ESRCH;

        p.parent = (pid_t) strv_get_u64(&fields, STAT_PARENT);
        p.session = (pid_t) strv_get_u64(&fields, STAT_SESSION);
        p.only_forked = strv_get_u64(&fields, STAT_FLAGS) & PF_FORKNOEXEC;
        p.start_usec =
                strv_get_u64(&fields, STAT_START_TIME) * (USEC_PER_SEC / (uint64_t) sysconf(_SC_CLK_TCK));
        *ret = TAKE(p);
        return 0;
}

void held_process_done(HeldProcess *p) {
        if (p->pid == 0)
                return;

        closep(&p->pidfd);
        closep(&p->dir_fd);
        free(p->status);
        free(TAKE(*p).name);
}

static FileId identify(const HeldProcess *p, const char *name) {
        struct statx st;

        return stat_cached(p->dir_fd, name, &st) < 0 ? (FileId){ 0 } : file_info_from_statx(&st).id;
}

FileId held_process_namespace(const HeldProcess *p, const char *type) {
        _cleanup_free_ char *name = xformat("ns/%s", type);

        return identify(p, name);
}

FileId held_process_root(const HeldProcess *p) {
        return identify(p, "root");
}

void held_process_status_words(const HeldProcess *p, const char *label, Strv *ret) {
        _cleanup_free_ char *needle = xformat("\n%s:", label);
        const char *found = strstr(p->status, needle);

        if (!found)
                return;

        found += strlen(needle);
        _cleanup_free_ char *line = xstrndup(found, strcspn(found, "\n"));
        strv_split(ret, line, WHITESPACE);
}

uint64_t held_process_status_number(const HeldProcess *p, const char *label, size_t index) {
        _cleanup_(strv_done) Strv words = { 0 };

        held_process_status_words(p, label, &words);
        return strv_get_u64(&words, index);
}

uint64_t held_process_inner_pid(const HeldProcess *p) {
        _cleanup_(strv_done) Strv words = { 0 };

        held_process_status_words(p, "NStgid", &words);
        return words.n > 0 ? strv_get_u64(&words, words.n - 1) : (uint64_t) p->pid;
}

char *held_process_cgroup(const HeldProcess *p) {
        _cleanup_(strv_done) Strv lines = { 0 };
        _cleanup_free_ char *text = NULL;
        const char *path = "";

        if (held_process_read(p, "cgroup", &text) >= 0)
                strv_split(&lines, text, "\n");

        STRV_FOREACH(line, &lines)
                path = startswith(*line, "0::")                             ?:
                        startswith(strchrnul(*line, ':'), ":name=systemd:") ?:
                                                                              path;
        return xstrdup(path);
}
