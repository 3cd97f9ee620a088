/* SPDX-License-Identifier: MIT */

/* RestrictFileSystems=. */

#include <fcntl.h>

#include "checks.h"
#include "generator/basic/fileio.h"

static bool file_system_is_denied(const Table *loaded, const char *type) {
        /* The filter goes by magic number, and these share theirs. */
        static const char *const families[] = { "ext2 ext3 ext4", "tmpfs devtmpfs", "vfat msdos", "nfs nfs4",
                                                "cgroup cpuset",  "fuse fuseblk",   "cifs smb3" };
        const Strv *list = table_row(loaded, "RestrictFileSystems");
        const char *names = type;
        bool listed = false;

        FOREACH_ELEMENT(family, families)
                if (word_in(type, *family))
                        names = *family;

        for (size_t i = 1; i < list->n; i++)
                listed = listed || word_in(list->items[i], names);
        return list->n > 1 && listed != streq(strv_get(list, 0), "yes");
}

/* Whether the attempt settled it. */
static bool try_open(Check *c, const char *path, const char *type) {
        /* Other types have names or numbers that systemd may not know. */
        if (!file_system_is_denied(c->loaded, type) ||
            !word_in(type,
                     "proc sysfs tmpfs devtmpfs devpts cgroup2 mqueue tracefs debugfs securityfs bpf "
                     "hugetlbfs configfs pstore "
                     "efivarfs ramfs ext2 ext3 ext4 xfs btrfs vfat squashfs erofs overlay"))
                return false;

        _cleanup_close_ int fd = TRY_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd >= 0)
                check_fail(c, NULL, "%s opens, although it is on %s", path, type);
        else if (fd == -EPERM)
                check_pass(c, "opening %s, which is on %s, is refused", path, type);
        return fd >= 0 || fd == -EPERM;
}

void check_restrict_file_systems(Check *c) {
        FOREACH_ARRAY(m, c->tree->mounts.mounts, c->tree->mounts.n_mounts)
                if (try_open(c, m->path, m->type))
                        return;

        if (c->tree->mounts_error != -EPERM || !try_open(c, "/proc", "proc"))
                check_unverified(c, 0, "no denied file system is mounted where the service could open it");
}
