/* SPDX-License-Identifier: MIT */

/* Looks the hidden paths up in the host's mount table. */

#include "hidden-mounts.h"
#include "generator/lib/basic/path.h"

static void add(Host *host, const MountRule *rule, const char *rest, const Mount *m, const char *on_host) {
        ARRAY_APPEND(host->hidden, host->n_hidden,
                     (HiddenMount){ .rule = strv_keep(&host->strings, xstrdup(rule->named)),
                                    .path = strv_keep(&host->strings, path_join(rule->named, rest)),
                                    .device = strv_keep(&host->strings, xstrdup(m->device)),
                                    .root = strv_keep(&host->strings, mount_locate(m, on_host)) });
}

void host_add_hidden_mounts(const Sandbox *s, const MountRules *list, const MountTable *mounts,
                            const Host *known, Host *host) {
        _cleanup_(map_done) Map resolved = { 0 };

        FOREACH_ARRAY(path, known->paths, known->n_paths)
                *map_ensure(&resolved, path->path) = path;

        FOREACH_ARRAY(rule, list->items, sandbox_has_image_root(s) ? 0 : list->n) {
                /* With a tmpfs for its root, a service sees only what its unit binds there. */
                if (!(rule->kind & (RULE_INACCESSIBLE | RULE_TMPFS)) || streq(rule->named, "/") ||
                    path_below(rule->named, "/proc"))
                        continue;

                const HostPath *seen = map_get(&resolved, rule->named);
                _cleanup_free_ char *on_host =
                        path_join(s->root_directory.word, seen ? seen->resolved : rule->named);
                const Mount *holder = mount_table_find(mounts, on_host);
                size_t n;

                if (holder)
                        add(host, rule, "", holder, on_host);

                const Mount *below = mount_table_below(mounts, on_host, &n);
                FOREACH_ARRAY(m, below, n)
                        if (!mount_is_self_bind(m))
                                add(host, rule, path_below(m->path, on_host), m, m->path);
        }
}
