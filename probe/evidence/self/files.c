/* SPDX-License-Identifier: MIT */

/* Files as the probe sees them. Nothing is written, and no automount is triggered. */

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "answers.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "probe/evidence/mount-table.h"

#define ENTRIES_TRIED_MAX 256

Answer answer_text(const char *path) {
        Answer a = { 0 };

        a.result = read_attribute(path, &a.text);
        return a;
}

Answer answer_file(const char *path, int flags) {
        struct stat st;

        int r = TRY_CALL(SYS_newfstatat, AT_FDCWD, path, &st, flags | AT_NO_AUTOMOUNT);
        return r < 0 ? (Answer){ .result = r } : (Answer){ .file = file_info_from_stat(&st) };
}

Answer answer_mount_flags(const char *path) {
        struct statfs fs;

        /* statfs() on the name would trigger an automount. */
        _cleanup_close_ int fd = TRY_CALL(SYS_openat, AT_FDCWD, path, O_PATH | O_CLOEXEC);
        int r = fd < 0 ? fd : TRY_CALL(SYS_fstatfs, fd, &fs);
        if (r < 0)
                return (Answer){ .result = r };

        return (Answer){ .result = fs.f_type == TMPFS_MAGIC, .value = (uint64_t) fs.f_flags };
}

int try_access(const char *path, int mode) {
        /* Only the newer call counts ambient capabilities. */
        int r = TRY_CALL(SYS_faccessat2, AT_FDCWD, path, mode, AT_EACCESS);

        return r == -EFILTERED || r == -ENOSYS ? TRY_CALL(SYS_faccessat, AT_FDCWD, path, mode) : r;
}

int try_open(const char *path) {
        Answer a = answer_file(path, 0);

        /* Opening a device or a FIFO may do something. */
        if (a.result >= 0 && !S_ISDIR(a.file.mode) && !S_ISREG(a.file.mode))
                return -ENXIO;

        _cleanup_close_ int fd = TRY_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        return MIN(fd, 0);
}

static const MountTable *own_mounts(void) {
        static MountTable mounts;

        if (!mounts.text)
                (void) mount_table_read(&mounts);
        return &mounts;
}

bool may_write_in(const char *path) {
        unsigned n_tried = 0;

        if (try_access(path, W_OK) >= 0)
                return true;

        _cleanup_closedir_ DIR *dir = may_call(SYS_getdents64) ? opendir(path) : NULL;
        if (!dir)
                return false;

        FOREACH_DIRENT(entry, dir) {
                _cleanup_free_ char *child = path_join(path, entry->d_name);

                /* Devices, sockets and FIFOs are writable on a read-only mount too. */
                if ((entry->d_type != DT_DIR && entry->d_type != DT_REG) ||
                    map_contains(&own_mounts()->by_path, child))
                        continue;
                if (try_access(child, W_OK) >= 0)
                        return true;
                if (++n_tried >= ENTRIES_TRIED_MAX)
                        break;
        }
        return false;
}

Answer list_devices(void) {
        Buffer names = { 0 };

        if (!may_call(SYS_getdents64) || !may_call(SYS_newfstatat) || !may_call(SYS_faccessat))
                return (Answer){ .result = -EFILTERED };

        _cleanup_closedir_ DIR *dir = opendir("/dev");
        if (!dir)
                return (Answer){ .result = negative_errno() };

        FOREACH_DIRENT(entry, dir) {
                _cleanup_free_ char *path = path_join("/dev", entry->d_name);
                /* A device may be bound over a regular file. */
                unsigned mode = entry->d_type == DT_REG ? answer_file(path, AT_SYMLINK_NOFOLLOW).file.mode :
                                                          (unsigned) DTTOIF(entry->d_type);

                if (S_ISCHR(mode) || S_ISBLK(mode))
                        buffer_addf(&names, "%s%s", names.length > 0 ? " " : "", entry->d_name);
        }
        return (Answer){ .text = buffer_finish(&names) };
}
