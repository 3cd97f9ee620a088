/* SPDX-License-Identifier: MIT */

/* Has dpkg-query list the files of all packages at once. */

#include "packages.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "tool.h"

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

static void add_package(Packages *packages, const Strv *listed, bool is_own) {
        STRV_FOREACH(path, listed)
                if (is_own)
                        strv_add(&packages->files, *path);
                else if (path_below(*path, "/var"))
                        (void) map_add_key(&packages->others, *path);
}

void packages_find(const char *root, const Strv *files, Packages *ret) {
        _cleanup_free_ char *root_option = xformat("--root=%s/", root), *line = NULL;
        _cleanup_(fclosep) FILE *output = NULL;
        _cleanup_(strv_done) Strv listed = { 0 };
        size_t size = 0;

        if (tool_run(STRINGS("dpkg-query", root_option, "--show", "--showformat=${db-fsys:Files}\\n-\\n"),
                     STRINGS("LC_ALL=C"), &output) < 0)
                return;

        while (getline(&line, &size, output) > 0) {
                const char *path = strip_whitespace(line);

                if (path[0] == '/')
                        strv_add(&listed, path);
                else if (streq(path, "-")) {
                        add_package(ret, &listed, has_any(&listed, files));
                        strv_done(&listed);
                        listed = (Strv){ 0 };
                }
        }
        strv_sort(&ret->files);
}

void packages_done(Packages *packages) {
        strv_done(&packages->files);
        map_done(&packages->others);
}
