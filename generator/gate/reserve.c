/* SPDX-License-Identifier: MIT */

#include <sys/statvfs.h>
#include <unistd.h>

#include "generator/basic/fileio.h"
#include "layout.h"
#include "reserve.h"

static char *reserve_dir(Scope scope) {
        _cleanup_free_ char *runtime = scope_runtime_dir(scope);

        return xformat("%s/" PLAN_DIR_NAME "/.reserve", runtime);
}

int reserve_fill(Scope scope, size_t n) {
        _cleanup_free_ char *dir = reserve_dir(scope);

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

int write_file_with_reserve(Scope scope, const char *path, const char *text) {
        int r;

        do
                r = write_file(path, text);
        while (r == -ENOSPC && release_one(scope));
        return r;
}
