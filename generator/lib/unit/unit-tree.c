/* SPDX-License-Identifier: MIT */

/* Scans the search path once, and then applies systemd's rules for aliases and drop-ins. */

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "scope.h"
#include "unit-name.h"
#include "unit-tree.h"

#define ALIAS_DEPTH_MAX 8

/* The drop-in directories of one name. */
typedef struct DropInDirs {
        struct DropInDir {
                size_t rank; /* index in the search path */
                Strv files;
        } * dirs;
        size_t n;
} DropInDirs;

static void drop_in_dirs_free(void *p) {
        DropInDirs *d = p;

        FOREACH_ARRAY(dir, d->dirs, d->n)
                strv_done(&dir->files);
        free(d->dirs);
        free(d);
}

void unit_tree_done(UnitTree *tree) {
        free(tree->root);
        free(tree->last_drop_in_name);
        strv_done(&tree->dirs);
        map_done_with(&tree->entries, free);
        strv_map_done(&tree->aliases);
        map_done_with(&tree->drop_ins, drop_in_dirs_free);
}

char *unit_tree_follow(const UnitTree *tree, const char *path) {
        if (isempty(tree->root))
                return xstrdup(path);

        _cleanup_free_ char *resolved = path_resolve(tree->root, path + strlen(tree->root));
        return streq(resolved, "/dev/null") ? TAKE(resolved) : path_join(tree->root, resolved);
}

static DIR *open_dir(const char *path) {
        DIR *dir = opendir(path);

        if (!dir && errno != ENOENT && errno != ENOTDIR)
                (void) log_warning_errno(errno, "Cannot list %s, ignoring it: %m", path);
        return dir;
}

static void scan_drop_ins(UnitTree *tree, size_t rank, const char *name, const char *path) {
        _cleanup_free_ char *followed = unit_tree_follow(tree, path);
        _cleanup_closedir_ DIR *dir = open_dir(followed);
        Strv files = { 0 };

        if (!dir)
                return;

        FOREACH_DIRENT(entry, dir) {
                if (!endswith(entry->d_name, ".conf"))
                        continue;

                strv_consume(&files, path_join(followed, entry->d_name));
                if (!tree->last_drop_in_name || strcmp(entry->d_name, tree->last_drop_in_name) > 0)
                        replace_string(&tree->last_drop_in_name, xstrdup(entry->d_name));
        }

        void **slot = map_ensure(&tree->drop_ins, name);
        DropInDirs *d = *slot = *slot ?: xcalloc(1, sizeof(DropInDirs));
        ARRAY_APPEND(d->dirs, d->n, (struct DropInDir){ .rank = rank, .files = files });
}

static bool alias_is_valid(const char *name, const char *target) {
        NameKind kind = unit_name_kind(name), target_kind = unit_name_kind(target);

        if (streq(name, target) || !streq(unit_name_type(name), unit_name_type(target)))
                return false;
        if (kind == NAME_INSTANCE && target_kind == NAME_INSTANCE)
                return streq(strchr(name, '@'), strchr(target, '@'));
        return kind == target_kind || (kind == NAME_INSTANCE && target_kind == NAME_TEMPLATE);
}

/* A link into the search path is an alias, and only its target's name counts. Any other is a linked file. */
static char *entry_for_link(const UnitTree *tree, const char *dir, const char *name, const char *path) {
        char link[PATH_MAX] = "";

        if (readlink(path, link, sizeof(link) - 1) < 0)
                return NULL;

        _cleanup_free_ char *target_dir = path_join(link[0] == '/' ? "/" : dir, link);
        (void) path_to_parent(target_dir);
        replace_string(&target_dir, path_resolve(tree->root, target_dir));

        STRV_FOREACH(search_dir, &tree->dirs)
                if (path_below(target_dir, *search_dir))
                        return alias_is_valid(name, path_basename(link)) ? xstrdup(path_basename(link)) :
                                                                           NULL;
        return xstrdup(path);
}

static unsigned char entry_type(DIR *dir, const struct dirent *entry) {
        struct stat st;

        if (entry->d_type == DT_UNKNOWN && fstatat(dirfd(dir), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) >= 0)
                return (unsigned char) IFTODT(st.st_mode);
        return entry->d_type;
}

static void scan_dir(UnitTree *tree, size_t rank) {
        _cleanup_free_ char *dir_path = path_join(tree->root, tree->dirs.items[rank]);
        _cleanup_closedir_ DIR *dir = open_dir(dir_path);

        if (!dir)
                return;

        FOREACH_DIRENT(entry, dir) {
                const char *name = entry->d_name;

                if (endswith(name, "service.d") || endswith(name, "socket.d")) {
                        _cleanup_free_ char *owner = xstrndup(name, strlen(name) - 2),
                                            *path = path_join(dir_path, name);

                        if (STR_IN_SET(owner, "service", "socket") || unit_name_kind(owner) != NAME_INVALID)
                                scan_drop_ins(tree, rank, owner, path);
                } else if (unit_name_kind(name) != NAME_INVALID && !map_contains(&tree->entries, name)) {
                        _cleanup_free_ char *path = path_join(dir_path, name);
                        unsigned char type = entry_type(dir, entry);

                        if (type == DT_LNK)
                                replace_string(&path,
                                               entry_for_link(tree, tree->dirs.items[rank], name, path));
                        if (path && (type == DT_REG || type == DT_LNK))
                                *map_ensure(&tree->entries, name) = TAKE(path);
                }
        }
}

static const char *follow_aliases(const UnitTree *tree, const char *name) {
        for (unsigned depth = 0; depth < ALIAS_DEPTH_MAX; depth++) {
                const char *entry = map_get(&tree->entries, name);

                if (!entry && unit_name_kind(name) == NAME_INSTANCE) {
                        _cleanup_free_ char *template = service_name_with_instance(name, "");

                        entry = map_get(&tree->entries, template);
                }
                if (!entry || strchr(entry, '/'))
                        return entry;
                name = entry;
        }
        return NULL;
}

static char *id_of(const UnitTree *tree, const char *name) {
        const char *fragment = follow_aliases(tree, name);

        if (!fragment)
                return xstrdup(name);
        if (!strchr(name, '@') || unit_name_kind(name) != NAME_INSTANCE)
                return xstrdup(path_basename(fragment));

        _cleanup_free_ char *instance = service_name_instance(name);
        return service_name_with_instance(path_basename(fragment), instance);
}

void unit_tree_scan(UnitTree *tree, const char *root, const Strv *search_path, TreeView view) {
        *tree = (UnitTree){ .root = xstrdup(root) };

        STRV_FOREACH(dir, search_path) {
                _cleanup_free_ char *resolved = path_resolve(root, *dir);

                strv_add_unique(&tree->dirs, resolved);
        }

        for (size_t rank = 0; rank < tree->dirs.n; rank++)
                if (view == TREE_WHOLE || !path_is_generated(tree->dirs.items[rank]))
                        scan_dir(tree, rank);

        MAP_FOREACH(entry, &tree->entries) {
                if (strchr(entry->value, '/'))
                        continue;

                _cleanup_free_ char *id = id_of(tree, entry->key);
                if (!streq(id, entry->key))
                        strv_map_add(&tree->aliases, id, entry->key);
        }
}

static void list_name(const UnitTree *tree, const char *type, const char *name, Map *ids) {
        if (!streq(unit_name_type(name), type))
                return;

        _cleanup_free_ char *id = id_of(tree, name);

        if (unit_name_kind(id) != NAME_INVALID)
                (void) map_add_key(ids, id);
}

static void list_type(const UnitTree *tree, const char *type, Strv *ret) {
        _cleanup_(map_done) Map ids = { 0 };

        MAP_FOREACH(entry, &tree->entries)
                list_name(tree, type, entry->key, &ids);

        MAP_FOREACH(dir, &tree->drop_ins) {
                if (!strchr(dir->key, '.') || !streq(unit_name_type(dir->key), type))
                        continue;

                _cleanup_free_ char *prefix = service_name_prefix(dir->key),
                                    *instance = service_name_instance(dir->key);

                /* With no main file here, another generator may still provide one. */
                if (!endswith(prefix, "-") || follow_aliases(tree, dir->key))
                        list_name(tree, type, dir->key, &ids);
                if (!endswith(prefix, "-") || isempty(instance))
                        continue;

                /* a-@x.service.d speaks of instance x of every template a-*. */
                MAP_FOREACH(entry, &tree->entries) {
                        if (!startswith(entry->key, prefix) || unit_name_kind(entry->key) != NAME_TEMPLATE)
                                continue;

                        _cleanup_free_ char *name = service_name_with_instance(entry->key, instance);
                        list_name(tree, type, name, &ids);
                }
        }

        MAP_FOREACH(id, &ids)
                strv_add(ret, id->key);
        strv_sort(ret);
}

void unit_tree_list(const UnitTree *tree, Strv *ret) {
        list_type(tree, "service", ret);
}

void unit_tree_list_sockets(const UnitTree *tree, Strv *ret) {
        list_type(tree, "socket", ret);
}

static void find_aliases(const UnitTree *tree, const char *id, Strv *ret) {
        const Strv *direct = map_get(&tree->aliases, id);

        if (direct)
                STRV_FOREACH(alias, direct)
                        strv_add(ret, *alias);

        /* An instance with a file of its own has nothing to do with its template's aliases. */
        if (strchr(id, '@') && unit_name_kind(id) == NAME_INSTANCE &&
            !streq(path_basename(follow_aliases(tree, id) ?: ""), id)) {
                _cleanup_free_ char *template = service_name_with_instance(id, ""),
                                    *instance = service_name_instance(id);
                const Strv *of_template = map_get(&tree->aliases, template);

                if (of_template)
                        STRV_FOREACH(alias, of_template) {
                                _cleanup_free_ char *name = service_name_with_instance(*alias, instance);
                                _cleanup_free_ char *its_id = id_of(tree, name);

                                if (streq(its_id, id))
                                        strv_add_unique(ret, name);
                        }
        }

        /* systemd's own order among aliases is that of a hash table. */
        strv_sort(ret);
}

/* Adds the files from these names' directories, unless one of the same file name came first. */
static void collect_drop_ins(const UnitTree *tree, const Strv *names, Map *by_file_name) {
        _cleanup_free_ const DropInDirs **found = xcalloc(names->n, sizeof(DropInDirs *));
        size_t n_found = 0;

        STRV_FOREACH(name, names)
                if ((found[n_found] = map_get(&tree->drop_ins, *name)))
                        n_found++;

        for (size_t rank = 0; n_found > 0 && rank < tree->dirs.n; rank++)
                FOREACH_ARRAY(d, found, n_found) {
                        FOREACH_ARRAY(dir, (*d)->dirs, (*d)->n) {
                                if (dir->rank != rank)
                                        continue;

                                STRV_FOREACH(file, &dir->files) {
                                        void **slot = map_ensure(by_file_name, path_basename(*file));

                                        *slot = *slot ?: *file;
                                }
                        }
                }
}

void unit_tree_names(const UnitTree *tree, const char *id, Strv *ret) {
        _cleanup_(strv_done) Strv aliases = { 0 };

        find_aliases(tree, id, &aliases);
        strv_add(ret, id);
        STRV_FOREACH(alias, &aliases)
                strv_add(ret, *alias);
}

void unit_tree_find(const UnitTree *tree, const char *name, UnitSources *ret) {
        _cleanup_(strv_done) Strv names = { 0 }, type_wide = { 0 };
        _cleanup_(map_done) Map by_file_name = { 0 };
        const char *fragment = follow_aliases(tree, name);

        *ret = (UnitSources){ .id = id_of(tree, name), .fragment = fragment ? xstrdup(fragment) : NULL };

        unit_tree_names(tree, ret->id, &names);
        STRV_FOREACH(each, &names) {
                _cleanup_(strv_done) Strv variants = { 0 };

                service_name_variants(*each, &variants);
                collect_drop_ins(tree, &variants, &by_file_name);
        }

        strv_add(&type_wide, unit_name_type(name));
        collect_drop_ins(tree, &type_wide, &by_file_name);

        MAP_FOREACH(file, &by_file_name)
                strv_add(&ret->drop_ins, file->value);
        paths_sort_by_file_name(&ret->drop_ins);
}

void unit_sources_done(UnitSources *sources) {
        free(sources->id);
        free(sources->fragment);
        strv_done(&sources->drop_ins);
}

bool unit_tree_is_masked(const UnitTree *tree, const UnitSources *sources) {
        struct stat st;

        if (!sources->fragment)
                return false;

        _cleanup_free_ char *path = unit_tree_follow(tree, sources->fragment);
        return stat(path, &st) >= 0 && (S_ISCHR(st.st_mode) || (S_ISREG(st.st_mode) && st.st_size == 0));
}

static void read_source(const UnitTree *tree, const char *path, UnitText *text) {
        _cleanup_free_ char *followed = unit_tree_follow(tree, path);

        (void) unit_text_read(text, followed);
}

void unit_tree_read(const UnitTree *tree, const UnitSources *sources, UnitText *ret) {
        ret->is_socket = endswith(sources->id, SOCKET_SUFFIX);
        if (sources->fragment)
                read_source(tree, sources->fragment, ret);
        STRV_FOREACH(path, &sources->drop_ins)
                read_source(tree, *path, ret);
}
