/* SPDX-License-Identifier: MIT */

/* Creates the empty files, and removes one for each write that finds no room. */

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "reserve.h"

static char *reserve_dir(Scope scope) {
        return scope_runtime_path(scope, PLAN_DIR_NAME "/.reserve");
}

int reserve_fill(Scope scope, size_t n) {
        _cleanup_free_ char *dir = reserve_dir(scope), *parent = scope_runtime_path(scope, PLAN_DIR_NAME);

        (void) mkdir(parent, 0755);
        for (size_t i = 0; i < n; i++) {
                _cleanup_free_ char *path = xformat("%s/%zu", dir, i);

                int r = access(path, F_OK) < 0 ? write_file(path, "") : 0;
                if (r < 0)
                        return r;
        }
        return 0;
}

static bool release_one(Scope scope) {
        _cleanup_free_ char *path = reserve_dir(scope);
        _cleanup_closedir_ DIR *dir = opendir(path);
        struct statvfs fs;

        /* Empty files are no help if it is space that has run out. */
        if (!dir || fstatvfs(dirfd(dir), &fs) < 0 || (fs.f_blocks > 0 && fs.f_bfree == 0))
                return false;

        FOREACH_DIRENT(entry, dir)
                if (unlinkat(dirfd(dir), entry->d_name, 0) >= 0)
                        return true;
        return false;
}

int replace_file_with_reserve(Scope scope, const char *path, const char *data, size_t size, mode_t mode) {
        int r;

        do
                r = replace_file(path, data, size, mode);
        while (r == -ENOSPC && release_one(scope));
        return r;
}

int symlink_with_reserve(Scope scope, const char *target, const char *path) {
        int r;

        do
                r = RET_NERRNO(symlink(target, path));
        while (r == -ENOSPC && release_one(scope));
        return r == -EEXIST ? 0 : r;
}
