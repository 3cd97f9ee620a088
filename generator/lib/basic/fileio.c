/* SPDX-License-Identifier: MIT */

/* Reads and writes with plain descriptors, without stdio. */

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "fileio.h"
#include "path.h"

#define FILE_SIZE_MAX (16U << 20)

void closep(int *fd) {
        if (*fd >= 0)
                (void) close(*fd);
}

void closedirp(DIR **dir) {
        if (*dir)
                (void) closedir(*dir);
}

int read_fd(int fd, Buffer *ret) {
        _cleanup_(buffer_done) Buffer b = { 0 };
        struct stat st;
        char chunk[4096];

        if (fstat(fd, &st) < 0)
                return negative_errno();
        if (S_ISDIR(st.st_mode))
                return -EISDIR;

        buffer_add(&b, "");
        /* A file in /proc has no size. */
        while (S_ISREG(st.st_mode) && (st.st_size == 0 || b.length != (size_t) st.st_size)) {
                ssize_t n = read(fd, chunk, sizeof(chunk));
                if (n < 0)
                        return negative_errno();
                if (n == 0)
                        break;
                if (b.length >= FILE_SIZE_MAX)
                        return -EFBIG;
                buffer_add_bytes(&b, chunk, (size_t) n);
        }

        *ret = TAKE(b);
        return 0;
}

int read_file(const char *path, Buffer *ret) {
        _cleanup_close_ int fd = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

        return fd < 0 ? negative_errno() : read_fd(fd, ret);
}

int write_all(int fd, const char *data, size_t size) {
        while (size > 0) {
                ssize_t n = write(fd, data, size);
                if (n < 0)
                        return negative_errno();
                data += n;
                size -= (size_t) n;
        }
        return 0;
}

static int write_bytes(const char *path, const char *data, size_t size, mode_t mode) {
        _cleanup_free_ char *dir = xstrdup(path);

        if (path_to_parent(dir) && mkdir(dir, 0755) < 0 && errno != EEXIST)
                return negative_errno();

        _cleanup_close_ int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, mode);
        return fd < 0 ? negative_errno() : write_all(fd, data, size);
}

int write_file(const char *path, const char *text) {
        return write_bytes(path, text, strlen(text), 0644);
}

int replace_file(const char *path, const char *data, size_t size, mode_t mode) {
        _cleanup_free_ char *temporary =
                xformat("%.*s.new-%d", (int) (path_basename(path) - path), path, getpid());

        int r = write_bytes(temporary, data, size, mode);
        if (r >= 0)
                r = RET_NERRNO(rename(temporary, path));
        if (r < 0)
                (void) unlink(temporary);
        return r;
}

static int write_through(const char *path, const char *text, mode_t mode) {
        _cleanup_close_ int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

        int r = fd < 0 ? negative_errno() : write_all(fd, text, strlen(text));
        return r < 0 ? r : RET_NERRNO(fsync(fd));
}

int replace_file_durably(const char *path, const char *text, mode_t mode) {
        /* The name is always the same, so that what a kill leaves behind does not pile up. */
        _cleanup_free_ char *temporary = xformat("%s~", path), *dir = xstrdup(path);

        (void) unlink(temporary);
        int r = write_through(temporary, text, mode);
        if (r >= 0)
                r = RET_NERRNO(rename(temporary, path));
        if (r < 0) {
                (void) unlink(temporary);
                return r;
        }

        (void) path_to_parent(dir);
        _cleanup_close_ int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        return fd < 0 ? negative_errno() : RET_NERRNO(fsync(fd));
}

int touch_directory(const char *path) {
        struct timespec now;

        if (mkdir(path, 0755) < 0 && errno != EEXIST)
                return negative_errno();

        (void) clock_gettime(CLOCK_REALTIME, &now);
        return RET_NERRNO(utimensat(AT_FDCWD, path, (struct timespec[]){ now, now }, 0));
}

int read_attribute(const char *path, char **ret) {
        _cleanup_(buffer_done) Buffer b = { 0 };

        int r = read_file(path, &b);
        if (r < 0)
                return r;

        *ret = xstrdup(strip_whitespace(b.text));
        return 0;
}

bool file_system_may_block(const char *type) {
        return startswith(type, "fuse") ||
                word_in(type, "autofs nfs nfs4 cifs smb3 ceph 9p afs glusterfs lustre ocfs2 gfs2 virtiofs");
}
