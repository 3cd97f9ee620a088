/* SPDX-License-Identifier: MIT */

/* Reads the links that the manager keeps for journald. */

#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "invocations.h"

char *invocation_of(Scope scope, const char *unit) {
        _cleanup_free_ char *dir = scope_runtime_path(scope, INVOCATION_DIR),
                            *path = xformat("%s/" INVOCATION_PREFIX "%s", dir, unit);
        char id[64];

        ssize_t n = readlink(path, id, sizeof(id));
        return n > 0 ? xstrndup(id, (size_t) n) : NULL;
}

void list_running_units(Scope scope, Strv *ret) {
        _cleanup_free_ char *path = scope_runtime_path(scope, INVOCATION_DIR);
        _cleanup_closedir_ DIR *dir = opendir(path);

        if (dir)
                FOREACH_DIRENT(entry, dir)
                        if (startswith(entry->d_name, INVOCATION_PREFIX))
                                strv_add(ret, entry->d_name + strlen(INVOCATION_PREFIX));
}
