/* SPDX-License-Identifier: MIT */

/* Replaces the directories that exist already with bind mounts. */

/* systemd changes the owner and mode of a service's directories, moves them in and out of private/, and
 * deletes the runtime directory at the end. So a trial keeps only those that do not exist yet, and gets
 * the others as the bind mounts that systemd would have made of them. */

#include <sys/stat.h>

#include "directories.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/quote.h"

#define ID_NOBODY 65534

static const struct {
        const char *key;
        const char *variable;
} kinds[] = {
        { "RuntimeDirectory", "RUNTIME_DIRECTORY" },
        { "StateDirectory", "STATE_DIRECTORY" },
        { "CacheDirectory", "CACHE_DIRECTORY" },
        { "LogsDirectory", "LOGS_DIRECTORY" },
};

typedef struct Directory {
        const char *key;
        const char *name;
        char *base;
        char *path;
        char *private_base;
        char *private_path;
        const LoadedDirectories *loaded;
        bool read_only;
} Directory;

static void directory_done(Directory *d) {
        free(d->base);
        free(d->path);
        free(d->private_base);
        free(d->private_path);
}

static void directory_load(const LoadedCopy *copy, const char *key, const char *name, Directory *ret) {
        char *base = loaded_unit_directory_base(&copy->loaded, key);

        *ret = (Directory){
                .key = key,
                .name = name,
                .base = base,
                .path = path_join(base, name),
                .private_base = path_join(base, "private"),
                .private_path = xformat("%s/private/%s", base, name),
                .loaded = loaded_unit_directories(&copy->loaded, key),
        };

        FOREACH_ARRAY(option, ret->loaded->options, ret->loaded->n_options)
                if (streq(option->name, name) && option->read_only)
                        ret->read_only = true;
}

static void add_setting(const Replacement *r, const Directory *d, const char *link) {
        sandbox_add_entry(r->changes, r->changes->directory_settings + directory_kind_index(d->key),
                          (Entry){ .path = d->name, .source = link, .options = d->read_only ? "ro" : "" });
}

static void let_systemd_create(const Replacement *r, const Directory *d) {
        add_setting(r, d, "");
        leftovers_expect(r->leftovers, d->private_path);
        leftovers_expect(r->leftovers, d->path);

        FOREACH_ARRAY(option, d->loaded->options, d->loaded->n_options) {
                _cleanup_free_ char *link = path_join(d->base, option->link);

                if (streq(option->name, d->name) && path_is_missing(link)) {
                        add_setting(r, d, option->link);
                        leftovers_expect(r->leftovers, link);
                }
        }
}

/* Without a mount namespace the directory is simply there, and a bind would bring one about. */
static bool has_mount_namespace(const LoadedCopy *copy) {
        FOREACH_DIRECTIVE(d)
                if (d->mechanism == BY_MOUNT && sandbox_get(&copy->loaded.settings, d)->on)
                        return true;
        return false;
}

/* Since 257, a directory that belongs to nobody is mapped to the service's user, in a mount that is also
 * noexec unless ExecPaths= names it. */
static bool is_mounted_noexec(const LoadedCopy *copy, const Directory *d, const char *source) {
        const Sandbox *loaded = &copy->loaded.settings;
        struct stat st;

        if (copy->loaded.version < 257 || STR_IN_SET(loaded->user.word, "", "root", "0") ||
            stat(source, &st) < 0 || st.st_uid != ID_NOBODY || st.st_gid != ID_NOBODY)
                return false;

        FOREACH_ENTRY(entry, &loaded->exec_paths)
                if (STR_IN_SET(entry->path, d->path, source))
                        return false;
        return true;
}

static void bind_existing(const Replacement *r, const Directory *d) {
        Sandbox *changes = r->changes;
        bool rooted = sandbox_has_root(&r->copy->plan.sandbox);
        _cleanup_free_ char *source = path_resolve("", path_is_missing(d->path) ? d->private_path : d->path);
        _cleanup_free_ char *private_base = path_resolve("", d->private_base);
        const char *target = rooted ? d->path : source;

        if (path_is_missing(source) || !(d->read_only || has_mount_namespace(r->copy)))
                return;

        /* Only root may enter the real one. */
        if (!rooted && path_below(source, private_base))
                sandbox_add_entry(changes, &changes->temporary_file_system,
                                  (Entry){ .path = private_base, .options = "ro" });

        sandbox_add_entry(changes, d->read_only ? &changes->bind_read_only_paths : &changes->bind_paths,
                          (Entry){ .source = source, .path = target });
        strv_add(r->owned, target);

        if (is_mounted_noexec(r->copy, d, source))
                sandbox_add_entry(changes, &changes->no_exec_paths,
                                  (Entry){ .path = target, .in_root = true });
}

/* Below a directory that is a link into private/, systemd could not link another. */
static bool is_below_link(const Directory *d) {
        _cleanup_free_ char *resolved = path_resolve("", d->path), *base = path_resolve("", d->private_base);

        return path_below(resolved, base);
}

static void replace_directory(const Replacement *r, const Directory *d) {
        if (path_is_missing(d->path) && path_is_missing(d->private_path)) {
                if (!is_below_link(d))
                        let_systemd_create(r, d);
        } else if (r->runs_application && r->dynamic_user && is_below_link(d) &&
                   !streq(d->key, "RuntimeDirectory"))
                /* Only systemd can give a dynamic user its data, and does so anew at each start. */
                add_setting(r, d, "");
        else
                bind_existing(r, d);
}

void directories_replace(const Replacement *r) {
        const LoadedUnit *loaded = &r->copy->loaded;

        FOREACH_ELEMENT(kind, kinds) {
                _cleanup_(strv_done) Strv paths = { 0 };

                buffer_addf(r->text, "%s=\n", kind->key);
                STRV_FOREACH(name, &loaded_unit_directories(loaded, kind->key)->names) {
                        _cleanup_(directory_done) Directory d = { 0 };

                        directory_load(r->copy, kind->key, *name, &d);
                        replace_directory(r, &d);
                        strv_add(&paths, d.path);
                }

                /* The name of an instance can spell a line break. */
                _cleanup_free_ char *joined = strv_join(&paths, ":"),
                                    *value = quote_unit_word(joined, QUOTE_WORD);
                if (r->runs_application && paths.n > 0 && !strpbrk(value, "\n\r"))
                        buffer_addf(r->text, "Environment=%s=%s\n", kind->variable, value);
        }

        /* systemd leaves one of these alone if it exists. */
        STRV_FOREACH(name, &loaded_unit_directories(loaded, "ConfigurationDirectory")->names) {
                _cleanup_free_ char *base = loaded_unit_directory_base(loaded, "ConfigurationDirectory"),
                                    *path = path_join(base, *name);

                leftovers_expect(r->leftovers, path);
        }
}
