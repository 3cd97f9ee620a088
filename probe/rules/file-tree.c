/* SPDX-License-Identifier: MIT */

/* Joins the process's mount table, the unit's mount rules and the hook's notes on the host. */

#include <inttypes.h>
#include <sys/statvfs.h>

#include "file-tree.h"
#include "generator/lib/basic/path.h"

static const HostPath *host_path(const FileTree *tree, const char *path) {
        return map_get(&tree->host_paths, path) ?: &host_path_unknown;
}

static char *resolve(const FileTree *tree, const char *path) {
        const HostPath *host = host_path(tree, path);
        char *resolved;

        /* The service's user may not be able to see a symlink that systemd followed. */
        if ((host_path_exists(host) && !streq(host->resolved, path) &&
             ask(tree->evidence, ASK_FILE, path).result == -EACCES) ||
            ask_text(tree->evidence, ASK_RESOLVED, path, &resolved) < 0)
                return xstrdup(host_path_exists(host) ? host->resolved : path);
        return resolved;
}

static char *resolve_rule(const MountRule *rule, const void *tree) {
        return resolve(tree, rule->named);
}

void file_tree_load(const Sandbox *s, const Host *host, Evidence *e, FileTree *ret) {
        char *mountinfo;

        *ret = (FileTree){
                .sandbox = s,
                .host = host,
                .evidence = e,
                .own_namespace = has_own_namespace(e, host, "mnt"),
        };
        ret->mounts_error = ask_text(e, ASK_MOUNTS, NULL, &mountinfo);
        if (ret->mounts_error >= 0)
                mount_table_parse(mountinfo, &ret->mounts);

        FOREACH_ARRAY(path, host->paths, host->n_paths)
                *map_ensure(&ret->host_paths, path->path) = path;

        mount_rules_load_resolved(s, resolve_rule, ret, &ret->rules);
}

void file_tree_done(FileTree *tree) {
        mount_table_done(&tree->mounts);
        mount_rules_done(&tree->rules);
        map_done(&tree->host_paths);
}

void place_inspect(const FileTree *tree, const char *path, Place *ret) {
        Place p = { .path = resolve(tree, path), .host = host_path(tree, path) };
        Answer file = ask(tree->evidence, ASK_FILE, p.path);

        p.error = MIN(file.result, 0);
        p.file = file.file;
        p.mount = mount_table_find(&tree->mounts, p.path);

        if (p.mount) {
                p.is_mount_point = streq(p.mount->path, p.path);
                p.read_only = p.mount->read_only;
                p.noexec = p.mount->noexec;
                p.is_tmpfs = streq(p.mount->type, "tmpfs");
        } else {
                Answer flags = ask(tree->evidence, ASK_MOUNT_FLAGS, p.path);

                p.flags_error = MIN(flags.result, 0);
                p.read_only = flags.value & ST_RDONLY;
                p.noexec = flags.value & ST_NOEXEC;
                p.is_tmpfs = flags.result > 0;
        }

        *ret = p;
}

void place_done(Place *place) {
        free(place->path);
}

bool place_is_absent(const Place *place) {
        if (place->error == -ENOENT || place->error == -ENOTDIR)
                return true;

        return place->error < 0 && place->error != -EUNSEEN && !place->is_mount_point && place->host->path &&
                !host_path_exists(place->host);
}

bool place_is_masked(const FileTree *tree, const Place *place) {
        _cleanup_free_ char *path = xstrdup(place->path);

        if (place->mount)
                return mount_is_inaccessible(place->mount);

        do {
                _cleanup_(place_done) Place p = { 0 };

                place_inspect(tree, path, &p);
                if (p.error == 0)
                        return (p.file.mode & 07777) == 0 && (p.read_only || p.flags_error < 0);
        } while (path_to_parent(path));
        return false;
}

bool is_read_only_on_host(const Place *place, const HostPath *host) {
        return host->read_only || host->file_system_read_only ||
                (place->mount && place->mount->file_system_read_only);
}

bool place_is_fresh_tmpfs(const FileTree *tree, const Place *place) {
        return place->is_tmpfs && (!place->mount || place->is_mount_point) && tree->own_namespace != 0 &&
                !place_is_hosts(place);
}

/* Without allow_other, FUSE lets nobody in but who mounted it, not even root. */
static bool is_closed_fuse(const FileTree *tree, const Mount *m) {
        if (!strstr(m->super_options, ",user_id=") || has_option(m->super_options, "allow_other"))
                return false;

        _cleanup_free_ char *option = xformat("user_id=%" PRIu64, ask(tree->evidence, ASK_UID, NULL).value);
        return !has_option(m->super_options, option);
}

bool service_can_write(const FileTree *tree, const char *path) {
        const Mount *mount = mount_table_find(&tree->mounts, path);

        if (mount && is_closed_fuse(tree, mount))
                return false;
        if (mount && (mount_may_block(mount) || strv_contains(&tree->host->owned, path)))
                return !mount->read_only;
        return ask(tree->evidence, ASK_WRITABLE, path).result > 0;
}
