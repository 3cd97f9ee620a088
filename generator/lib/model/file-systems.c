/* SPDX-License-Identifier: MIT */

/* Looks a type of file system up in RestrictFileSystems=. */

#include "file-systems.h"

bool file_systems_are_alike(const char *a, const char *b) {
        FOREACH_STRING(family, "ext2 ext3 ext4", "tmpfs devtmpfs", "vfat msdos", "nfs nfs4", "cgroup cpuset",
                       "fuse fuseblk", "cifs smb3")
                if (word_in(a, family) && word_in(b, family))
                        return true;
        return streq(a, b);
}

bool file_system_is_denied(const Setting *list, const char *type) {
        bool listed = false;

        STRV_FOREACH(name, &list->words)
                listed = listed || file_systems_are_alike(*name, type);
        return list->words.n > 0 && listed != list->allow_list;
}
