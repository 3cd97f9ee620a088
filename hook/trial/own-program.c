/* SPDX-License-Identifier: MIT */

/* In a build tree, all the programs are in one directory. */

#include <unistd.h>

#include "generator/lib/basic/path.h"
#include "own-program.h"

char *find_own_program(const char *name) {
        _cleanup_free_ char *dir = path_resolve("", "/proc/self/exe");

        (void) path_to_parent(dir);
        FOREACH_STRING(program, "generator", "hook", "probe") {
                _cleanup_free_ char *path = path_join(dir, program);

                if (access(path, X_OK) < 0)
                        return path_join(LIBEXEC_DIR, name);
        }
        return path_join(dir, name);
}
