/* SPDX-License-Identifier: MIT */

/* Chooses a directory for each write that was seen, wide enough for the next file and the next boot. */

#include <glob.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "hook/watch/blame/files/grants.h"
#include "own-directories.h"
#include "rules.h"

static bool tmpfiles_make(const Profile *p, const char *dir) {
        _cleanup_free_ char *pattern = xformat("%s/{etc,usr/lib}/tmpfiles.d/*.conf", p->root),
                            *old_name = xformat("/var%s", dir);
        _cleanup_(globfree) glob_t files = { 0 };

        if (glob(pattern, GLOB_NOESCAPE | GLOB_BRACE, NULL, &files) != 0)
                return false;

        FOREACH_ARRAY(file, files.gl_pathv, files.gl_pathc) {
                _cleanup_(buffer_done) Buffer text = { 0 };
                _cleanup_(strv_done) Strv words = { 0 };

                if (read_file(*file, &text) >= 0)
                        strv_split(&words, text.text, WHITESPACE);
                for (size_t i = 1; i < words.n; i++)
                        if (word_in(words.items[i - 1], "d D") &&
                            (path_below(words.items[i], dir) || path_below(words.items[i], old_name)))
                                return true;
        }
        return false;
}

static bool was_created(const Profile *p, const char *path) {
        FOREACH_USED_PATH(used, p, PATH_CREATE)
                if (!used->is_folded && streq(used->path, path))
                        return true;
        return false;
}

static bool unit_makes(const Profile *p, const char *dir) {
        STRV_FOREACH(own, &p->sandbox.directories)
                if (path_below(*own, dir) || path_below(dir, *own))
                        return true;
        return false;
}

/* Whether the service itself may have to make it. It is there now, but a boot empties /run, and another
 * machine lacks what the first start made. */
static bool may_have_to_make(const Profile *p, const char *dir) {
        _cleanup_free_ char *top = service_directory_of(dir);
        mode_t mode;

        if (unit_makes(p, dir) || streq(dir, "/run/lock"))
                return false;
        if (!path_below(dir, "/run"))
                return was_created(p, dir) && !directory_kind_for(p, dir, &mode);
        return was_created(p, dir) || (path_below(dir, "/run/lock") && !tmpfiles_make(p, dir)) ||
                (top && p->starts_as_root && !streq(top, "/run/lock") && !tmpfiles_make(p, top) &&
                 !directory_kind_for(p, dir, &mode));
}

static bool has_passing_name(const char *path) {
        for (const char *c = path_basename(path); *c; c++)
                if (strspn(c, DIGITS) >= 2 && (c == path_basename(path) || strspn(c, DIGITS) >= 4))
                        return true;
        return false;
}

static void add_directory(const Profile *p, const char *path, const char *reason, Exceptions *list) {
        _cleanup_free_ char *dir = xstrdup(path);
        struct stat st;

        while ((may_have_to_make(p, dir) || has_passing_name(dir) ||
                (!path_below(dir, "/run") && !profile_stat(p, dir, &st))) &&
               !directory_is_shared(dir))
                (void) path_to_parent(dir);

        /* What it makes directly in a shared directory takes that. */
        if (directory_is_shared(dir) && was_created(p, dir))
                (void) path_to_parent(dir);

        if (streq(dir, "/"))
                exceptions_add(list, EXCEPT_SETTING, "ProtectSystem=full", "%s", reason);
        else
                exceptions_add(list, EXCEPT_WRITE, dir, "%s", reason);
}

static bool is_covered(const Exceptions *list, const char *path) {
        FOREACH_EXCEPTION(x, list, EXCEPT_WRITE)
                if (path_below(path, x->item))
                        return true;
        return false;
}

static bool was_written(const Profile *p, const char *path) {
        FOREACH_USED_PATH(used, p, PATH_WRITE)
                if (streq(used->path, path))
                        return true;
        return false;
}

static void add_use(const Profile *p, PathUse use, const SetPath *used, Exceptions *list) {
        const char *path = used->path;
        _cleanup_free_ char *top = service_directory_of(path), *parent = xstrdup(path),
                            *reason = xformat("%s %s", use == PATH_LISTEN ? "listens on" : "writes", path);
        struct stat st;

        FOREACH_STRING(dir, "/dev", "/proc", "/sys")
                if (path_below(path, dir))
                        return;
        STRV_FOREACH(dir, &p->sandbox.directories)
                if (path_below(path, *dir))
                        return;
        if (is_covered(list, path))
                return;

        const bool exists = profile_stat(p, path, &st),
                   is_directory = used->is_folded || (exists && S_ISDIR(st.st_mode));
        (void) path_to_parent(parent);

        if (top && (is_directory || !streq(top, path)))
                add_directory(p, top, reason, list);
        else if (is_directory)
                add_directory(p, path, reason, list);
        /* A mount on a file is lost when that is replaced, as a log is. But /etc is too much for one file.
         */
        else if (exists && !top && directory_is_shared(parent) && was_written(p, path))
                exceptions_add(list, EXCEPT_WRITE, path, "%s", reason);
        else
                add_directory(p, parent, reason, list);
}

static bool has_only_covered_directories(const Profile *p, const char *parent, const Exceptions *list) {
        _cleanup_free_ char *on_host = xformat("%s%s", p->root, parent);
        _cleanup_closedir_ DIR *dir = opendir(on_host);
        unsigned n = 0;

        if (dir)
                FOREACH_DIRENT(entry, dir) {
                        _cleanup_free_ char *path = path_join(parent, entry->d_name);

                        if (entry->d_type == DT_DIR && !is_covered(list, path))
                                return false;
                        n += entry->d_type == DT_DIR;
                }
        return n > 1;
}

/* Each grant is a mount, and rename() crosses none. Permissions keep another user than root from the rest.
 */
static void join_neighbours(const Profile *p, Exceptions *list) {
        _cleanup_(strv_done) Strv parents = { 0 };

        FOREACH_EXCEPTION(x, list, EXCEPT_WRITE) {
                _cleanup_free_ char *parent = xstrdup(x->item);

                if (path_to_parent(parent) && !directory_is_shared(parent))
                        strv_add_unique(&parents, parent);
        }
        STRV_FOREACH(parent, &parents)
                if (has_only_covered_directories(p, *parent, list))
                        exceptions_add(list, EXCEPT_WRITE, *parent,
                                       "may move files between its directories in there");
}

void except_writes(const Profile *p, Exceptions *list) {
        _cleanup_(exceptions_done) Exceptions own = { 0 };

        exceptions_add_each(list, EXCEPT_WRITE, "/tmp /var/tmp", "may make temporary files");

        own_directories_find(p, &own);
        FOREACH_EXCEPTION(x, &own, EXCEPT_WRITE) {
                _cleanup_free_ char *reason = xformat("may have to make %s", x->item);

                if (may_have_to_make(p, x->item))
                        add_directory(p, x->item, reason, list);
                else
                        exceptions_add(list, EXCEPT_WRITE, x->item, "%s", x->reason);
        }

        FOREACH_ELEMENT(use, ((const PathUse[]){ PATH_WRITE, PATH_CREATE, PATH_LISTEN }))
                FOREACH_USED_PATH(used, p, *use)
                        add_use(p, *use, used, list);

        if (!p->starts_as_root)
                join_neighbours(p, list);

        /* Its PID file or socket would be made at the start. */
        if (p->starts_as_root && !profile_has(p, NAME_SEEN, "start"))
                exceptions_add(list, EXCEPT_WRITE, "/run",
                               "was not seen to start, and may make files there then");
}
