/* SPDX-License-Identifier: MIT */

/* Which mounts of a mountinfo file are visible, and which one a path is on. */

#include "generator/lib/basic/fileio.h"
#include "probe/evidence/mount-table.h"
#include "tap.h"

static const char mountinfo[] = "1 0 8:1 / / ro - ext4 /dev/a rw\n"
                                "2 1 0:2 / /run/old rw - tmpfs covered-by-a-later-parent rw\n"
                                "3 1 0:3 / /run rw,noexec shared:1 - tmpfs covered-by-a-stack rw\n"
                                "4 3 0:4 / /run/lock rw - tmpfs on-a-covered-mount rw\n"
                                "5 3 0:5 / /run rw - tmpfs top rw\n"
                                "6 5 0:6 / /run/a\\040b rw,noexec - tmpfs  rw\n"
                                "7 1 8:1 /srv /srv rw - ext4 /dev/a rw\n"
                                "8 1 8:1 /srv /run-away rw - ext4 /dev/a ro\n";

int main(void) {
        _cleanup_(mount_table_done) MountTable t = { 0 };
        Buffer visible = { 0 };
        size_t n;

        mount_table_parse(xstrdup(mountinfo), &t);

        FOREACH_ARRAY(m, t.mounts, t.n_mounts)
                buffer_addf(&visible, "%s:%s ", m->id, m->path);
        is(buffer_finish(&visible), "1:/ 5:/run 6:/run/a b 8:/run-away 7:/srv ",
           "covered mounts are left out");

        ok(streq(mount_table_find(&t, "/run/lock/x")->id, "5"), "a path is on the visible mount above it");
        ok(streq(mount_table_below(&t, "/run", &n)->id, "6") && n == 1, "/run-away is not below /run");
        ok(mount_table_find(&t, "/run/a b")->noexec && !mount_table_find(&t, "/run")->noexec,
           "flags are the top mount's");
        ok(mount_table_find(&t, "/run-away")->read_only,
           "a read-only file system makes its mounts read-only");
        ok(mount_is_self_bind(mount_table_find(&t, "/srv")) &&
                   !mount_is_self_bind(mount_table_find(&t, "/run-away")),
           "a bind onto itself is told from one that relocates");

        FOREACH_STRING(type, "autofs", "nfs4", "fuse.sshfs", "virtiofs", "gfs2")
                is(xstrdup(file_system_may_block(type) ? "may block" : "local"), "may block", type);
        FOREACH_STRING(type, "ext4", "tmpfs", "nfsd")
                is(xstrdup(file_system_may_block(type) ? "may block" : "local"), "local", type);
        return 0;
}
