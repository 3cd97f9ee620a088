/* SPDX-License-Identifier: MIT */

/* Reads each package's list once. */

#include <glob.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "packages.h"

/* An older package has /lib/x for /usr/lib/x. */
static const char *without_usr(const char *path) {
        return path_below(path, "/usr") ? path + strlen("/usr") : path;
}

static bool has_any(const Strv *listed, const Strv *files) {
        STRV_FOREACH(file, files)
                if (strv_contains(listed, *file) || strv_contains(listed, without_usr(*file)))
                        return true;
        return false;
}

void packages_find(const char *root, const Strv *files, Packages *ret) {
        _cleanup_free_ char *pattern = xformat("%s/var/lib/dpkg/info/*.list", root);
        _cleanup_(globfree) glob_t lists = { 0 };

        if (glob(pattern, GLOB_NOESCAPE, NULL, &lists) != 0)
                return;

        FOREACH_ARRAY(list, lists.gl_pathv, lists.gl_pathc) {
                _cleanup_(buffer_done) Buffer text = { 0 };
                _cleanup_(strv_done) Strv listed = { 0 };

                if (read_file(*list, &text) >= 0)
                        strv_split(&listed, text.text, "\n");

                const bool is_own = has_any(&listed, files);
                STRV_FOREACH(path, &listed)
                        if (is_own)
                                strv_add(&ret->files, *path);
                        else if (path_below(*path, "/var"))
                                (void) map_add_key(&ret->others, *path);
        }
        strv_sort(&ret->files);
}

void packages_done(Packages *packages) {
        strv_done(&packages->files);
        map_done(&packages->others);
}
