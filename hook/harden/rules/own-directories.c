/* SPDX-License-Identifier: MIT */

/* Looks at names, package lists and owners. It enters no file system that may block. */

#include <fcntl.h>
#include <pwd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/watch/blame/files/grants.h"
#include "own-directories.h"
#include "probe/evidence/mount-table.h"

#define BASES "/run", "/var/cache", "/var/lib", "/var/log", "/var/opt", "/var/spool"
#define SYSTEM_NAMES "credentials dpkg log private systemd udev user"
#define DEPTH_MAX 4 /* as of /var/www/html/uploads */
#define DIRECTORIES_MAX 20000
#define UID_NOBODY 65534

char *service_directory_of(const char *path) {
        FOREACH_STRING(base, BASES) {
                const char *rest = path_below(path, base);
                _cleanup_free_ char *name = isempty(rest) ? NULL : xstrndup(rest, strcspn(rest, "/"));

                if (name && !word_in(name, SYSTEM_NAMES))
                        return path_join(base, name);
        }
        return NULL;
}

const DirectoryKind *directory_kind_for(const Profile *p, const char *path, mode_t *ret_mode) {
        _cleanup_free_ char *own = service_directory_of(path), *parent = xstrdup(path);
        struct stat st;

        if (p->is_of_early_boot || !own || !streq(own, path) || streq(path, "/run/lock") ||
            !in_charset(path, ALPHANUMERIC "/._-") || map_contains(&p->packages.others, path) ||
            !profile_stat(p, path, &st) || !S_ISDIR(st.st_mode) || st.st_uid != p->uid ||
            st.st_gid != p->gid || st.st_mode & (S_ISUID | S_ISGID | S_ISVTX))
                return NULL;

        (void) path_to_parent(parent);
        FOREACH_ELEMENT(kind, directory_kinds) {
                _cleanup_free_ char *base = specifier_value(&p->unit, kind->specifier),
                                    *mode_key = xformat("%sMode", kind->key);

                /* One mode serves all of a kind, and so does RuntimeDirectoryPreserve=. */
                if (streq(base, parent) && !unit_text_last(p->text, kind->key) &&
                    !unit_text_last(p->text, mode_key)) {
                        *ret_mode = st.st_mode & ACCESSPERMS;
                        return kind;
                }
        }
        return NULL;
}

static bool is_directory(const Profile *p, const char *path) {
        struct stat st;

        return profile_stat(p, path, &st) && S_ISDIR(st.st_mode);
}

static void add_named(const Profile *p, const char *base, const char *name, bool may_be_shared,
                      Exceptions *list) {
        _cleanup_free_ char *path = path_join(base, name), *resolved = path_resolve(p->root, path);

        if (!word_in(name, "cache lib lock opt run spool tmp " SYSTEM_NAMES) && is_directory(p, resolved) &&
            (may_be_shared || !map_contains(&p->packages.others, path)))
                exceptions_add(list, EXCEPT_WRITE, resolved, "has a directory under its own name");
}

static void find_by_name(const Profile *p, Exceptions *list) {
        _cleanup_free_ char *name = service_name_prefix(p->unit.name);

        FOREACH_STRING(base, BASES, "/run/lock", "/srv", "/var")
                add_named(p, base, name, /* may_be_shared= */ true, list);

        /* Outside a directory of commands, a program may well be called "config". */
        FOREACH_PROGRAM(program, p)
                if (program->role == ROLE_MAIN && strstr(program->path, "bin/"))
                        FOREACH_STRING(base, BASES, "/run/lock")
                                add_named(p, base, path_basename(program->path), /* may_be_shared= */ false,
                                          list);
}

/* As /var/lib/php/sessions is for php-fpm8.4 and libphp8.4.so. */
static bool has_program_like(const Profile *p, const char *name) {
        FOREACH_PROGRAM(program, p)
                if (program->role >= ROLE_PLUG_IN && strstr(path_basename(program->path), name))
                        return true;
        return false;
}

/* A package gives its directory in /etc to a group if the daemon keeps files there itself. */
static void find_in_etc(const Profile *p, Exceptions *list) {
        struct stat st;

        STRV_FOREACH(path, &p->packages.files) {
                const char *name = path_below(*path, "/etc");

                if (!isempty(name) && !strchr(name, '/') && has_program_like(p, name) &&
                    profile_stat(p, *path, &st) && S_ISDIR(st.st_mode) && st.st_gid != 0)
                        exceptions_add(list, EXCEPT_WRITE, *path,
                                       "may change its own configuration, which has a group of its own");
        }
}

static void find_by_package(const Profile *p, Exceptions *list) {
        STRV_FOREACH(path, &p->packages.files) {
                _cleanup_free_ char *top = service_directory_of(*path);
                if (!top || map_contains(&p->packages.others, *path))
                        continue;

                _cleanup_free_ char *resolved = path_resolve(p->root, *path);
                if (is_directory(p, resolved))
                        exceptions_add(list, EXCEPT_WRITE, resolved, "has a directory from its package");
        }
}

typedef struct Walk {
        const Profile *profile;
        Exceptions *list;
        MountTable mounts;
        PathSet owned;      /* The parent stands for a crowd of them. */
        Strv users, groups; /* as numbers */
} Walk;

static void walk_done(Walk *w) {
        mount_table_done(&w->mounts);
        path_set_done(&w->owned);
        strv_done(&w->users);
        strv_done(&w->groups);
}

static void add_user(Walk *w, uint64_t uid) {
        if (uid == 0 || uid >= UID_NOBODY)
                return;

        const struct passwd *user = getpwuid((uid_t) uid);
        strv_consume(&w->users, xformat("%u", (unsigned) uid));
        if (user && user->pw_gid != 0 && user->pw_gid != UID_NOBODY)
                strv_consume(&w->groups, xformat("%u", user->pw_gid));
}

static bool is_owned(const Walk *w, const struct stat *st) {
        _cleanup_free_ char *user = xformat("%u", st->st_uid), *group = xformat("%u", st->st_gid);

        return strv_contains(&w->users, user) || (st->st_mode & S_IWGRP && strv_contains(&w->groups, group));
}

/* Returns whether to look further down. */
static bool visit(Walk *w, const char *path) {
        const Profile *p = w->profile;
        const Mount *mount = mount_table_find(&w->mounts, path);
        _cleanup_free_ char *top = service_directory_of(path);
        struct stat st;

        if (word_in(path, "/boot /dev /proc /root /run/systemd /run/user /sys /tmp /usr /var/tmp") ||
            (mount && streq(mount->path, path) && mount_may_block(mount)) || !profile_stat(p, path, &st) ||
            !S_ISDIR(st.st_mode))
                return false;
        if (is_owned(w, &st))
                (void) path_set_add(&w->owned, path, /* is_folded= */ false);
        else if (top && st.st_mode & S_IWOTH && !streq(path, "/run/lock") &&
                 has_program_like(p, path_basename(top)))
                exceptions_add(w->list, EXCEPT_WRITE, path,
                               "has a directory that is open to all, and named like one of its programs");
        else
                return !path_below(path, "/home") || streq(path, "/home");
        return false;
}

static void find_by_owner(const Profile *p, Exceptions *list) {
        _cleanup_(walk_done) Walk w = { .profile = p, .list = list };
        _cleanup_free_ char *table_path = xformat("%s/proc/self/mountinfo", p->root);
        _cleanup_(buffer_done) Buffer table = { 0 };
        _cleanup_(strv_done) Strv queue = { 0 };

        add_user(&w, p->uid);
        for (size_t i = 0; i < p->usage.names[NAME_USER].n; i++)
                add_user(&w, strv_get_u64(p->usage.names + NAME_USER, i));
        if (w.users.n == 0)
                return;

        if (read_file(table_path, &table) >= 0)
                mount_table_parse(buffer_finish(&table), &w.mounts);

        /* Level by level, so that a large tree can use up the bound only for what is deep. */
        strv_add(&queue, "/");
        for (size_t i = 0, level_end = 1, depth = 1, n_seen = 0; i < queue.n; i++) {
                if (i == level_end) {
                        level_end = queue.n;
                        depth++;
                }

                _cleanup_free_ char *on_host = xformat("%s%s", p->root, queue.items[i]);
                _cleanup_closedir_ DIR *dir = opendir(on_host);
                for (const struct dirent *entry;
                     dir && n_seen < DIRECTORIES_MAX && (entry = readdir(dir));) {
                        if (entry->d_name[0] == '.' ||
                            (entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN))
                                continue;

                        _cleanup_free_ char *path = path_join(queue.items[i], entry->d_name);
                        n_seen++;
                        if (visit(&w, path) && depth < DEPTH_MAX)
                                strv_consume(&queue, TAKE(path));
                }
        }

        FOREACH_ARRAY(owned, w.owned.items, w.owned.n)
                exceptions_add(list, EXCEPT_WRITE, owned->path,
                               "has a directory that belongs to its user or group");
}

static bool is_empty(const Profile *p, const char *path) {
        _cleanup_free_ char *on_host = xformat("%s%s", p->root, path);
        _cleanup_closedir_ DIR *dir = opendir(on_host);

        if (dir)
                FOREACH_DIRENT(entry, dir)
                        return false;
        return dir;
}

/* One of root's that has files is mostly there to be read, as a web server's pages are. */
static bool is_for_writing(const Profile *p, const char *path) {
        _cleanup_free_ char *first = xstrndup(path, strcspn(path + 1, "/") + 1);
        struct stat st;

        return !word_in(first, "/boot /dev /etc /proc /run /sys /tmp /usr") && profile_stat(p, path, &st) &&
                S_ISDIR(st.st_mode) &&
                (st.st_mode & S_IWGRP ||
                 (!directory_is_shared(path) && (st.st_uid != 0 || is_empty(p, path))));
}

static void find_by_configuration(const Profile *p, Exceptions *list) {
        STRV_FOREACH(path, &p->configured_paths) {
                _cleanup_free_ char *logs = path_below(*path, "/var/log") ?
                        service_directory_of(*path) ?: xstrdup("/var/log") :
                        NULL;

                if (logs)
                        exceptions_add(list, EXCEPT_WRITE, is_directory(p, logs) ? logs : "/var/log",
                                       "has logs there, by its configuration");
                else if (is_for_writing(p, *path))
                        exceptions_add(list, EXCEPT_WRITE, *path,
                                       "has a directory that its configuration names");
        }
}

void own_directories_find(const Profile *p, Exceptions *list) {
        find_by_name(p, list);
        find_by_package(p, list);
        find_in_etc(p, list);
        find_by_owner(p, list);
        find_by_configuration(p, list);
}
