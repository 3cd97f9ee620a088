/* SPDX-License-Identifier: MIT */

/* Looks in each place where a service's file is put by mistake. */

#include <ctype.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/basic/spelling.h"
#include "scope.h"
#include "template.h"
#include "unit-name.h"
#include "unread-files.h"

#define DROP_IN_DIR_SUFFIX SERVICE_SUFFIX ".d"
#define TYPE_WIDE_DIR "service.d"
#define OTHER_TYPES ".socket .timer .path .target"
#define DEPTH_MAX 3

/* Far beyond any unit, and keeps an archive that lies beside one from slowing down each start. */
#define FILE_SIZE_MAX (256 << 10)

static char *stem_of(const char *name) {
        name += name[0] == '.';

        char *stem = xstrndup(name, strcspn(name, "."));
        for (char *c = stem; *c; c++)
                *c = (char) tolower((uint8_t) *c);
        return stem;
}

static const Strv *paths_like(const DirIndex *index, const char *name) {
        static const Strv none;
        _cleanup_free_ char *stem = stem_of(name);

        return map_get(&index->by_stem, stem) ?: &none;
}

static char *resolve(const char *root, const char *path) {
        if (isempty(root))
                return xstrdup(path);

        _cleanup_free_ char *resolved = path_resolve(root, path + strlen(root));
        return path_join(root, resolved);
}

/* Sorted, with hidden ones. */
static void list_dir(const char *path, Strv *ret) {
        _cleanup_closedir_ DIR *dir = opendir(path);

        for (const struct dirent *entry; dir && (entry = readdir(dir));)
                if (!STR_IN_SET(entry->d_name, ".", ".."))
                        strv_add(ret, entry->d_name);
        strv_sort(ret);
}

static bool is_stray(const DirIndex *index, const char *dir_name) {
        _cleanup_free_ char *owner = xstrndup(dir_name, strlen(dir_name) - strlen(".d"));
        NameKind kind = service_name_kind(owner);

        if (kind == NAME_INSTANCE && !map_contains(&index->services, owner))
                replace_string(&owner, service_name_with_instance(owner, ""));
        return !map_contains(&index->services, owner) && !endswith(owner, "-" SERVICE_SUFFIX) &&
                !strstr(owner, "-@");
}

/* Few aliases have files of their own, and only their links are worth following. */
static void note_alias(DirIndex *index, const char *link) {
        const char *name = path_basename(link);
        const Strv *listed = paths_like(index, name);
        bool has_own_files = false;

        STRV_FOREACH(path, listed)
                has_own_files = has_own_files || !endswith(*path, SERVICE_SUFFIX);
        if (!has_own_files)
                return;

        _cleanup_free_ char *target = path_resolve(index->root, link + strlen(index->root));
        if (!streq(path_basename(target), name))
                strv_map_add(&index->aliases, path_basename(target), name);
}

void dir_index_scan(DirIndex *index, const char *root, const Strv *search_path) {
        _cleanup_(strv_done) Strv drop_in_dirs = { 0 }, links = { 0 };

        *index = (DirIndex){ .root = xstrdup(root) };
        STRV_FOREACH(dir, search_path) {
                _cleanup_free_ char *resolved = path_resolve(root, *dir);

                strv_add_unique(&index->dirs, resolved);
        }

        STRV_FOREACH(each, &index->dirs) {
                _cleanup_free_ char *dir_path = path_join(root, *each);
                _cleanup_closedir_ DIR *dir = opendir(dir_path);
                bool generated = path_is_generated(*each);

                for (const struct dirent *entry; dir && (entry = readdir(dir));) {
                        const char *name = entry->d_name;

                        if (name[0] != '.' && endswith(name, SERVICE_SUFFIX))
                                (void) map_add_key(&index->services, name);
                        if (generated)
                                continue;

                        _cleanup_free_ char *stem = stem_of(name), *path = path_join(dir_path, name);
                        strv_map_add(&index->by_stem, stem, path);
                        if (endswith(name, DROP_IN_DIR_SUFFIX))
                                strv_add(&drop_in_dirs, path);
                        else if ((endswith(name, ".wants") || endswith(name, ".requires")) &&
                                 !strstr(*each, "/lib/systemd/"))
                                strv_add(&index->wants, path);
                        else if (entry->d_type != DT_REG && service_name_kind(name) != NAME_INVALID)
                                strv_add(&links, path);
                }
        }

        STRV_FOREACH(path, &links)
                note_alias(index, *path);
        STRV_FOREACH(path, &drop_in_dirs)
                if (is_stray(index, path_basename(*path)))
                        strv_add(&index->strays, *path);
}

void dir_index_done(DirIndex *index) {
        free(index->root);
        strv_done(&index->dirs);
        strv_map_done(&index->by_stem);
        map_done(&index->services);
        strv_map_done(&index->aliases);
        strv_done(&index->strays);
        strv_done(&index->wants);
}

typedef struct Search {
        const DirIndex *index;
        const char *id;
        Strv read_dirs; /* the names of the directories that systemd reads for the service */
        Map winners;    /* the file name of a drop-in → the path that is read */
        Map seen;
        UnreadFiles *found;
} Search;

static void search_done(Search *s) {
        strv_done(&s->read_dirs);
        map_done_with(&s->winners, free);
        map_done(&s->seen);
}

static const char *keep(const Search *s, char *string) {
        return strv_keep(&s->found->strings, string);
}

static bool exists(const char *path) {
        struct stat st;

        return lstat(path, &st) >= 0;
}

/* An older version of a file that is still there says nothing of what is wanted now. */
static bool is_backup(const char *path) {
        const char *name = path_basename(path);

        if (name[0] == '#' || (name[0] == '.' && strstr(name, ".sw")))
                return true;

        FOREACH_STRING(suffix, ".conf", SERVICE_SUFFIX) {
                const char *at = strstr(name, suffix);
                if (!at)
                        continue;

                const char *rest = at + strlen(suffix);
                _cleanup_free_ char *original = xstrndup(path, (size_t) (rest - path));
                FOREACH_STRING(mark, "~", "old", "bak", "backup", "orig", "save", "prev")
                        if (strcasestr(rest, mark))
                                return exists(original);
                if (strpbrk(rest, DIGITS) && in_charset(rest, DIGITS ".-_:@T"))
                        return exists(original);
        }
        return false;
}

/* Adds a file, or those below a directory, with the reason that the template gives. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited. */
static void add_below(Search *s, const char *path, const UnreadFile *template, unsigned depth) {
        _cleanup_free_ char *resolved = resolve(s->index->root, path);
        _cleanup_(strv_done) Strv names = { 0 };
        struct stat st;

        if (!map_add_key(&s->seen, path) || stat(resolved, &st) < 0 || is_backup(path) ||
            (s->index->is_repository && source_suffix(path)))
                return;

        if (S_ISREG(st.st_mode) && st.st_size <= FILE_SIZE_MAX) {
                UnreadFile file = *template;

                file.path = keep(s, xstrdup(path));
                (void) unit_text_read(&file.text, resolved);
                ARRAY_APPEND(s->found->items, s->found->n, file);
        } else if (S_ISDIR(st.st_mode) && depth < DEPTH_MAX)
                list_dir(resolved, &names);

        /* What a .wants directory or a repository's folder holds are other units. */
        STRV_FOREACH(name, &names) {
                _cleanup_free_ char *below = path_join(path, *name);

                if (!template->foreign || !strstr(*name, SERVICE_SUFFIX))
                        add_below(s, below, template, depth + 1);
        }
}

static void add_hidden(Search *s, const char *path, const char *winner, const char *fix) {
        add_below(s, path,
                  &(UnreadFile){ .why = keep(s, xformat("%s takes its place", winner)),
                                 .fix = fix,
                                 .hidden = true },
                  DEPTH_MAX);
}

static void add_misplaced(Search *s, const char *path, const char *why) {
        add_below(s, path,
                  &(UnreadFile){ .why = why,
                                 .fix = keep(s,
                                             xformat("Move the lines to a *.conf file in %s.d/ in a unit "
                                                     "directory, or remove them.",
                                                     s->id)),
                                 .foreign = true },
                  0);
}

static bool is_dir(const char *root, const char *path) {
        _cleanup_free_ char *resolved = resolve(root, path);
        struct stat st;

        return stat(resolved, &st) >= 0 && S_ISDIR(st.st_mode);
}

static void search_drop_in(Search *s, const char *path) {
        const char *name = path_basename(path);
        bool named_well = name[0] != '.' && endswith(name, ".conf");

        if (named_well && map_contains(&s->winners, name))
                add_hidden(s, path, map_get(&s->winners, name),
                           "Rename one of the two: of the drop-ins with one name, systemd reads only one.");
        else if (named_well)
                *map_ensure(&s->winners, name) = xstrdup(path);

        if (is_dir(s->index->root, path))
                add_below(s, path,
                          &(UnreadFile){ .why = "it is in a subdirectory",
                                         .fix = "Move it up into the drop-in directory, as a *.conf file." },
                          1);
        else if (!named_well)
                add_below(s, path,
                          &(UnreadFile){ .why = name[0] == '.' ? "its name begins with a dot" :
                                                                 "its name does not end in .conf",
                                         .fix = "Rename it to NAME.conf, or remove it." },
                          1);
}

static void search_drop_in_dir(Search *s, const char *dir, const char *name) {
        _cleanup_free_ char *path = xformat("%s%s/%s", s->index->root, dir, name);
        _cleanup_(strv_done) Strv files = { 0 };

        strv_add_unique(&s->read_dirs, name);
        if (!strv_contains(paths_like(s->index, name), path) || map_contains(&s->seen, path))
                return;
        if (!is_dir(s->index->root, path)) {
                add_misplaced(s, path, "that name is for a directory");
                return;
        }

        _cleanup_free_ char *resolved = resolve(s->index->root, path);
        (void) map_add_key(&s->seen, path);
        list_dir(resolved, &files);
        STRV_FOREACH(file, &files) {
                _cleanup_free_ char *below = path_join(path, *file);

                search_drop_in(s, below);
        }
}

/* In systemd's order, which decides between files of one name. */
static void search_drop_ins(Search *s, const Strv *names) {
        STRV_FOREACH(name, names) {
                _cleanup_(strv_done) Strv variants = { 0 };

                service_name_variants(*name, &variants);
                STRV_FOREACH(variant, &variants)
                        replace_string(variant, xformat("%s.d", *variant));
                STRV_FOREACH(dir, &s->index->dirs)
                        STRV_FOREACH(variant, &variants)
                                search_drop_in_dir(s, *dir, *variant);
        }

        STRV_FOREACH(dir, &s->index->dirs)
                search_drop_in_dir(s, *dir, TYPE_WIDE_DIR);
}

static void search_main_files(Search *s) {
        _cleanup_free_ char *template =
                strchr(s->id, '@') ? service_name_with_instance(s->id, "") : xstrdup(s->id);
        const char *winner = NULL;

        FOREACH_STRING(name, s->id, template) {
                const Strv *listed = paths_like(s->index, name);

                STRV_FOREACH(path, listed) {
                        if (!streq(path_basename(*path), name))
                                continue;

                        winner = winner ?: *path;
                        if (winner != *path)
                                add_hidden(s, *path, winner,
                                           "Copy the lines over, or replace the copy of the unit with a "
                                           "drop-in.");
                }
        }
}

/* Why systemd does not read NAME with an ending such as ".conf.d". NULL if it is not about the service. */
static const char *judge_rest(const DirIndex *index, const char *rest) {
        _cleanup_free_ char *type = xstrndup(rest, isempty(rest) ? 0 : 1 + strcspn(rest + 1, "."));

        if (word_in(type, OTHER_TYPES))
                return "it belongs to a unit of another type";
        if (STR_IN_SET(rest, ".d", ".conf", ".conf.d", ".unit") ||
            (isempty(rest) && !index->is_repository) || edit_distance(type, SERVICE_SUFFIX) <= 2)
                return "it looks for no such name";
        return NULL;
}

static void search_names_like(Search *s, const char *base) {
        const Strv *listed = paths_like(s->index, base);

        STRV_FOREACH(path, listed) {
                const char *name = path_basename(*path), *visible = name + (name[0] == '.');

                if (strncasecmp(visible, base, strlen(base)) != 0 || !strchr(".", visible[strlen(base)]) ||
                    strv_contains(&s->read_dirs, name) || map_contains(&s->index->services, name) ||
                    (endswith(name, DROP_IN_DIR_SUFFIX) && name == visible && !is_stray(s->index, name)))
                        continue;

                const char *why = judge_rest(s->index, visible + strlen(base));
                if (why)
                        add_misplaced(s, *path, why);
        }
}

static void search_near_names(Search *s, const char *name) {
        _cleanup_free_ char *whole = xstrndup(name, strlen(name) - strlen(SERVICE_SUFFIX)),
                            *prefix = service_name_prefix(name), *template = xformat("%s@", prefix);

        FOREACH_STRING(base, whole, prefix, template)
                search_names_like(s, base);
}

/* app1 and app2 are two services, not one and its typo. */
static bool differ_in_digits_only(const char *a, const char *b) {
        for (;; a++, b++) {
                a += strspn(a, DIGITS);
                b += strspn(b, DIGITS);
                if (*a != *b || *a == '\0')
                        return *a == *b;
        }
}

static void search_strays(Search *s) {
        _cleanup_free_ char *wanted = xformat("%s.d", s->id), *prefix = service_name_prefix(s->id);

        STRV_FOREACH(path, &s->index->strays) {
                const char *name = path_basename(*path);

                if (strpbrk(name, "*?[") && fnmatch(name, wanted, FNM_NOESCAPE) == 0)
                        add_misplaced(s, *path, "it expands no wildcard in a directory's name");
                else if (strlen(prefix) > 3 && !differ_in_digits_only(name, wanted) &&
                         edit_distance(name, wanted) <= 1)
                        add_misplaced(s, *path, "no service has the name of its directory");
        }
}

static char *other_scope_dir(const char *root, const char *dir) {
        const char *scope = endswith(dir, "/systemd/system") ?: endswith(dir, "/systemd/user");

        return scope ? xformat("%s%.*s/systemd/%s", root, (int) (scope - dir), dir,
                               endswith(dir, "user") ? "system" : "user") :
                       NULL;
}

/* One level too high, as /etc/systemd/a.service.d, or with the other manager, which has no such service. */
static void search_other_dirs(Search *s) {
        _cleanup_(strv_done) Strv others = { 0 };

        STRV_FOREACH(dir, &s->index->dirs) {
                char *other = other_scope_dir(s->index->root, *dir);
                if (!other)
                        continue;

                _cleanup_free_ char *above =
                        xformat("%.*s%s.d", (int) (path_basename(other) - other), other, s->id);
                if (exists(above))
                        add_misplaced(s, above, "that is no unit directory");
                strv_consume(&others, other);
        }

        STRV_FOREACH(dir, &others) {
                _cleanup_free_ char *path = xformat("%s/%s.d", *dir, s->id);
                bool stray = exists(path);

                STRV_FOREACH(each, stray ? &others : &(Strv){ 0 }) {
                        _cleanup_free_ char *main_file = path_join(*each, s->id);

                        stray = stray && !exists(main_file);
                }
                if (stray)
                        add_misplaced(s, path, "that directory is the other service manager's");
        }
}

/* "sed -i" on the link that enables a service leaves an edited copy in its place. */
static void search_wants(Search *s) {
        STRV_FOREACH(dir, &s->index->wants)
                FOREACH_STRING(suffix, "", ".d") {
                        _cleanup_free_ char *path = xformat("%s/%s%s", *dir, s->id, suffix);
                        struct stat st;

                        if (lstat(path, &st) >= 0 && !S_ISLNK(st.st_mode))
                                add_misplaced(s, path,
                                              "only the names of the links in that directory count");
                }
}

/* An alias exists only while the service is enabled. */
static void search_missing_aliases(Search *s, const UnitText *text) {
        _cleanup_(strv_done) Strv aliases = { 0 };

        FOREACH_LINE(line, text)
                if (streq(line->key, "Alias") && line_is_in(line, "Install"))
                        (void) strv_split_words(&aliases, line->value);

        STRV_FOREACH(alias, &aliases) {
                _cleanup_free_ char *wanted = xformat("%s.d", *alias);

                STRV_FOREACH(path, &s->index->strays)
                        if (streq(path_basename(*path), wanted))
                                add_misplaced(s, *path, "the link for that alias is not installed");
        }
}

void unread_files_find(const DirIndex *index, const char *id, const UnitText *text, UnreadFiles *ret) {
        _cleanup_(search_done) Search s = { .index = index, .id = id, .found = ret };
        _cleanup_(strv_done) Strv names = { 0 };
        const Strv *aliases = map_get(&index->aliases, id);

        *ret = (UnreadFiles){ 0 };
        if (service_name_kind(id) == NAME_INVALID)
                return;

        strv_add(&names, id);
        if (aliases)
                STRV_FOREACH(alias, aliases)
                        strv_add_unique(&names, *alias);

        search_drop_ins(&s, &names);
        search_main_files(&s);
        search_missing_aliases(&s, text);
        STRV_FOREACH(name, &names)
                search_near_names(&s, *name);
        search_names_like(&s, "services");
        search_strays(&s);
        search_other_dirs(&s);
        search_wants(&s);
}

void unread_files_done(UnreadFiles *files) {
        FOREACH_ARRAY(file, files->items, files->n)
                unit_text_done(&file->text);
        free(files->items);
        strv_done(&files->strings);
        *files = (UnreadFiles){ 0 };
}
