/* SPDX-License-Identifier: MIT */

/* RestrictFileSystems=. */

#include "generator/lib/model/file-systems.h"
#include "index.h"

/* Whether the attempt gave a finding. */
static bool try_open(Check *c, const char *path, const char *type) {
        /* Other types have names or numbers that systemd may not know. */
        if (!file_system_is_denied(c->setting, type) ||
            !word_in(type,
                     "proc sysfs tmpfs devtmpfs devpts cgroup2 mqueue tracefs debugfs securityfs bpf "
                     "hugetlbfs configfs pstore "
                     "efivarfs ramfs ext2 ext3 ext4 xfs btrfs vfat squashfs erofs overlay"))
                return false;

        int r = ask(c->evidence, ASK_OPEN, path).result;
        if (r >= 0)
                check_not_enforced(c, "%s opens, although it is on %s", path, type);
        else if (r == -EPERM)
                check_pass(c, "opening %s, which is on %s, is refused", path, type);
        else if (r == -EUNSEEN)
                check_unverified(c, r, "cannot open %s", path);
        return r >= 0 || r == -EPERM || r == -EUNSEEN;
}

void check_restrict_file_systems(Check *c) {
        FOREACH_ARRAY(m, c->tree->mounts.mounts, c->tree->mounts.n_mounts)
                if (try_open(c, m->path, m->type))
                        return;

        if (c->tree->mounts_error >= 0)
                check_has_no_test(
                        c, "no denied file system of a known type is where the service could open it");
        else if (c->tree->mounts_error != -EPERM || !try_open(c, "/proc", "proc"))
                check_unverified(c, c->tree->mounts_error, "cannot list the mounts");
}
