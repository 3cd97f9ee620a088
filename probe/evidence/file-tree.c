/* SPDX-License-Identifier: MIT */

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

#include "file-tree.h"
#include "generator/basic/fileio.h"
#include "generator/basic/path.h"

#define ENTRIES_TRIED_MAX 256

HostPath host_path_from_row(const Strv *row) {
        if (!row)
                return (HostPath){ .resolved = "", .identity = "", .flags = "" };

        return (HostPath){
                .known = true,
                .resolved = strv_get(row, 1),
                .identity = strv_get(row, 2),
                .flags = strv_get(row, 3),
                .exists = !isempty(strv_get(row, 2)),
        };
}

static int stat_quietly(const char *path, struct stat *ret) {
        return TRY_CALL(SYS_newfstatat, AT_FDCWD, path, ret, AT_NO_AUTOMOUNT);
}

static char *resolve(const FileTree *tree, const char *path) {
        HostPath host = host_path_from_row(map_get(&tree->host_paths, path));
        struct stat st;

        /* The service's user may not be able to see a symlink that systemd followed. */
        if (!may_call(SYS_readlinkat) ||
            (host.exists && !streq(host.resolved, path) && stat_quietly(path, &st) == -EACCES))
                return xstrdup(host.exists ? host.resolved : path);

        return path_resolve("", path);
}

static void merge_rule(FileTree *tree, const Rule *rule) {
        _cleanup_free_ char *path = resolve(tree, rule->path);
        void **slot = map_ensure(&tree->merged_rules, path);
        MergedRule *merged = *slot = *slot ?: xcalloc(1, sizeof(MergedRule));
        RuleKind strongest = rule->kind & -rule->kind;

        if (!merged->path)
                merged->path = TAKE(path);
        if (!merged->key || strongest < merged->key_kind) {
                merged->key = rule->key;
                merged->key_kind = strongest;
        }
        merged->kinds |= rule->kind;
}

static void merged_rule_free(void *p) {
        free((char *) ((MergedRule *) p)->path);
        free(p);
}

void file_tree_load(const Plan *plan, FileTree *ret) {
        *ret = (FileTree){ .plan = plan, .own_namespace = has_own_namespace(plan, "mnt") };
        ret->mounts_error = mount_table_read(&ret->mounts);

        FOREACH_ROW(row, table_record(&plan->host, "Path"))
                *map_ensure(&ret->host_paths, strv_get(row, 0)) = row;

        rule_list_load(plan, &ret->rules);
        FOREACH_ARRAY(rule, ret->rules.rules, ret->rules.n_rules)
                merge_rule(ret, rule);
}

void file_tree_done(FileTree *tree) {
        mount_table_done(&tree->mounts);
        rule_list_done(&tree->rules);
        map_done_with(&tree->merged_rules, merged_rule_free);
        map_done(&tree->host_paths);
}

const MergedRule *file_tree_rule(const FileTree *tree, const char *path, unsigned kinds) {
        _cleanup_free_ char *dir = xstrdup(path);

        do {
                const MergedRule *rule = map_get(&tree->merged_rules, dir);

                if (rule && (rule->kinds & kinds))
                        return rule;
        } while (path_to_parent(dir));
        return NULL;
}

static int ask_flags(Place *place) {
        struct statfs fs;

        /* statfs() on the name would trigger an automount. */
        _cleanup_close_ int fd = TRY_CALL(SYS_openat, AT_FDCWD, place->path, O_PATH | O_CLOEXEC);
        int r = fd < 0 ? fd : TRY_CALL(SYS_fstatfs, fd, &fs);
        if (r < 0)
                return r;

        place->read_only = fs.f_flags & ST_RDONLY;
        place->noexec = fs.f_flags & ST_NOEXEC;
        place->is_tmpfs = fs.f_type == TMPFS_MAGIC;
        return 0;
}

void place_inspect(const FileTree *tree, const char *path, Place *ret) {
        Place p = { .path = resolve(tree, path),
                    .host = host_path_from_row(map_get(&tree->host_paths, path)) };

        p.error = stat_quietly(p.path, &p.st);
        p.identity = p.error < 0 ? xstrdup("") : identity_from_stat(&p.st);
        p.mount = mount_table_find(&tree->mounts, p.path);

        if (p.mount) {
                p.is_mount_point = streq(p.mount->path, p.path);
                p.read_only = p.mount->read_only;
                p.noexec = p.mount->noexec;
                p.is_tmpfs = streq(p.mount->type, "tmpfs");
        } else
                p.flags_error = ask_flags(&p);

        *ret = p;
}

void place_done(Place *place) {
        free(place->path);
        free(place->identity);
}

bool place_is_absent(const Place *place) {
        if (place->error == -ENOENT || place->error == -ENOTDIR)
                return true;

        return place->error < 0 && !place->is_mount_point && place->host.known && !place->host.exists;
}

bool place_is_masked(const FileTree *tree, const Place *place) {
        _cleanup_free_ char *path = xstrdup(place->path);

        if (place->mount)
                return mount_is_inaccessible(place->mount);

        do {
                _cleanup_(place_done) Place p = { 0 };

                place_inspect(tree, path, &p);
                if (p.error == 0)
                        return (p.st.st_mode & 07777) == 0 && (p.read_only || p.flags_error < 0);
        } while (path_to_parent(path));
        return false;
}

static bool can_write(const char *path) {
        /* Only the newer call counts ambient capabilities. */
        int r = TRY_CALL(SYS_faccessat2, AT_FDCWD, path, W_OK, AT_EACCESS);

        return (r == -EFILTERED || r == -ENOSYS ? TRY_CALL(SYS_faccessat, AT_FDCWD, path, W_OK) : r) >= 0;
}

bool service_can_write(const FileTree *tree, const char *path) {
        const Mount *mount = mount_table_find(&tree->mounts, path);
        unsigned n_tried = 0;

        if (mount && mount_may_block(mount))
                return !mount->read_only;
        if (can_write(path))
                return true;

        /* A real start hands these to the service, but a copy of the unit must leave their owners alone. */
        FOREACH_ROW(row, table_record(&tree->plan->header, "Owned"))
                if (mount && !mount->read_only && streq(strv_get(row, 0), path))
                        return true;

        _cleanup_closedir_ DIR *dir = may_call(SYS_getdents64) ? opendir(path) : NULL;
        if (!dir)
                return false;

        FOREACH_DIRENT(entry, dir) {
                _cleanup_free_ char *child = path_join(path, entry->d_name);

                /* Devices, sockets and FIFOs are writable on a read-only mount too. */
                if ((entry->d_type != DT_DIR && entry->d_type != DT_REG) ||
                    map_contains(&tree->mounts.by_path, child))
                        continue;
                if (can_write(child))
                        return true;
                if (++n_tried >= ENTRIES_TRIED_MAX)
                        break;
        }
        return false;
}
