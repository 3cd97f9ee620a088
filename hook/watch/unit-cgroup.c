/* SPDX-License-Identifier: MIT */

/* Spells a cgroup's path from the names of a slice and a unit. */

#include "unit-cgroup.h"
#include "generator/lib/basic/text.h"

/* A name such as memory.service could be taken for one of the kernel's files. */
static bool needs_underscore(const char *name) {
        _cleanup_free_ char *stem = xstrndup(name, strcspn(name, "."));

        return name[0] == '_' || name[0] == '.' ||
                word_in(stem,
                        "cgroup cpu cpuacct cpuset io blkio memory devices pids bpf-firewall bpf-devices "
                        "bpf-foreign bpf-socket-bind bpf-restrict-network-interfaces");
}

static void add_name(Buffer *path, const char *name) {
        buffer_addf(path, "/%s%s", needs_underscore(name) ? "_" : "", name);
}

char *unit_cgroup_path(const char *root, const char *slice, const char *unit) {
        Buffer path = { 0 };

        buffer_add(&path, streq(root, "/") ? "" : root);

        /* a-b.slice is in a.slice. */
        if (!isempty(slice) && !streq(slice, "-.slice")) {
                for (const char *dash = slice; (dash = strchr(dash, '-')); dash++) {
                        _cleanup_free_ char *parent = xformat("%.*s.slice", (int) (dash - slice), slice);

                        add_name(&path, parent);
                }
                add_name(&path, slice);
        }

        add_name(&path, unit);
        return buffer_finish(&path);
}
