/* SPDX-License-Identifier: MIT */

/* Notes the paths that are missing before a trial, and removes those that are empty after it. */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "leftovers.h"

#define DEPTH_MAX 32
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

bool path_is_missing(const char *path) {
        struct stat st;

        return lstat(path, &st) < 0 && errno == ENOENT;
}

void leftovers_expect(Leftovers *leftovers, const char *path) {
        if (!path_is_missing(path))
                return;

        char *resolved = path_resolve("", path);
        _cleanup_free_ char *parent = xstrdup(resolved);

        strv_consume(&leftovers->paths, resolved);
        while (path_to_parent(parent) && path_is_missing(parent))
                strv_add_unique(&leftovers->parents, parent);
}

/* The service's user may own some of these directories, so no symlink is followed, now or on the way. */
static int open_parent(const char *path) {
        _cleanup_(strv_done) Strv components = { 0 };
        int fd = open("/", O_PATH | O_CLOEXEC);

        strv_split(&components, path, "/");
        for (size_t i = 0; i + 1 < components.n && fd >= 0; i++) {
                _cleanup_close_ int above = fd;

                fd = openat(above, components.items[i], O_PATH | DIRECTORY_FLAGS);
        }
        return fd;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static void remove_if_empty(int parent, const char *name, unsigned depth) {
        struct stat st, above;

        if (fstatat(parent, name, &st, AT_SYMLINK_NOFOLLOW) < 0 || fstat(parent, &above) < 0)
                return;

        if (!S_ISDIR(st.st_mode)) {
                /* A link that was expected, such as the one into private/, stays with its target's data. */
                if (S_ISLNK(st.st_mode) ? depth > 0 || faccessat(parent, name, F_OK, 0) < 0 :
                                          st.st_size == 0)
                        (void) unlinkat(parent, name, 0);
                return;
        }
        if (st.st_dev != above.st_dev || depth >= DEPTH_MAX)
                return;

        _cleanup_closedir_ DIR *dir = fdopendir(openat(parent, name, DIRECTORY_FLAGS));
        if (dir)
                FOREACH_DIRENT(entry, dir)
                        remove_if_empty(dirfd(dir), entry->d_name, depth + 1);
        (void) unlinkat(parent, name, AT_REMOVEDIR);
}

void leftovers_remove(Leftovers *leftovers) {
        STRV_FOREACH(path, &leftovers->paths) {
                _cleanup_close_ int parent = open_parent(*path);

                remove_if_empty(parent, path_basename(*path), 0);
        }

        /* Others may have come to share these. Sorted backwards, a directory comes before its parent. */
        strv_sort(&leftovers->parents);
        for (size_t i = leftovers->parents.n; i > 0; i--) {
                const char *path = leftovers->parents.items[i - 1];
                _cleanup_close_ int parent = open_parent(path);

                (void) unlinkat(parent, path_basename(path), AT_REMOVEDIR);
        }
}

void leftovers_done(Leftovers *leftovers) {
        strv_done(&leftovers->paths);
        strv_done(&leftovers->parents);
}
