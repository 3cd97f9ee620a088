/* SPDX-License-Identifier: MIT */

#include <sched.h>
#include <unistd.h>

#include "bind.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/map.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/specifiers.h"
#include "host.h"

/* What a unit puts over a path. On the same path, systemd lets the earlier of these win. */
typedef enum Cover {
        COVER_INACCESSIBLE, /* Nothing can be mounted below it. */
        COVER_FOREIGN,      /* Another directory or image, where no mount point should be created. */
        COVER_HOST,         /* A bind of the path onto itself. */
        COVER_EMPTY,        /* A tmpfs, where systemd creates mount points as needed. */
} Cover;

typedef struct Covers {
        struct CoverEntry {
                char *path;
                Cover cover;
        } * entries;
        size_t n;
        const UnitText *text;
        Scope scope;
        char *root_directory;
        bool new_root;
        bool namespace_required; /* systemd fails the start rather than go without a mount namespace. */
} Covers;

static void covers_done(Covers *c) {
        FOREACH_ARRAY(entry, c->entries, c->n)
                free(entry->path);
        free(c->entries);
        free(c->root_directory);
}

static char *expand(const Covers *c, const char *path) {
        return specifiers_resolve(&(UnitContext){ .scope = c->scope }, path) ?: xstrdup(path);
}

/* NULL for what systemd drops. */
static char *locate(const Covers *c, const char *entry, bool always_in_root) {
        _cleanup_free_ char *expanded = expand(c, entry);

        if (path_entry_parse(expanded, NULL, NULL)[0] != '/')
                return NULL;

        _cleanup_free_ char *inside = path_entry_inside(expanded, always_in_root ? "" : c->root_directory);
        if (!inside || c->new_root)
                return TAKE(inside);

        /* Only these lead to our files through a symlink. Looking at any other path could trigger an
         * automount, which the manager cannot serve while it waits for its generators. */
        return path_below(inside, "/lib") || path_below(inside, "/var/run") ? path_resolve("", inside) :
                                                                              TAKE(inside);
}

static void add_cover(Covers *c, const char *entry, bool always_in_root, Cover cover) {
        char *path = locate(c, entry, always_in_root);

        if (path)
                ARRAY_APPEND(c->entries, c->n, (struct CoverEntry){ .path = path, .cover = cover });
}

/* For lists of "source:destination:options" and of "path:options". */
static void add_mounts(Covers *c, const char *const *keys, Cover cover) {
        _cleanup_(strv_done) Strv words = { 0 };

        unit_text_words(c->text, keys, &words);
        STRV_FOREACH(word, &words) {
                _cleanup_(strv_done) Strv fields = { 0 };

                strv_split(&fields, *word + (**word == '-'), ":");
                const char *source = strv_get(&fields, 0);
                const char *target = cover == COVER_FOREIGN && fields.n > 1 ? fields.items[1] : source;
                bool onto_itself = cover == COVER_FOREIGN && streq(source, target);

                add_cover(c, target, /* always_in_root= */ true, onto_itself ? COVER_HOST : cover);
                c->namespace_required |= !onto_itself;
        }
}

static void add_protect_home(Covers *c) {
        Cover cover = COVER_HOST;

        FOREACH_LINE(line, c->text) {
                if (!streq(line->key, "ProtectHome") || !line_is_in(line, unit_text_section(c->text)))
                        continue;

                int r = parse_boolean(line->value);
                if (r > 0)
                        cover = COVER_INACCESSIBLE;
                else if (streq(line->value, "tmpfs"))
                        cover = COVER_EMPTY;
                else if (r == 0 || streq(line->value, "read-only"))
                        cover = COVER_HOST;
        }

        if (cover != COVER_HOST)
                FOREACH_STRING(dir, "/home", "/root", "/run/user")
                        add_cover(c, dir, /* always_in_root= */ true, cover);
}

bool unit_text_has_image_root(const UnitText *text) {
        return !isempty(unit_text_value(text, "RootImage")) || !isempty(unit_text_value(text, "RootMStack"));
}

static void covers_load(Covers *c) {
        _cleanup_(strv_done) Strv inaccessible = { 0 };
        _cleanup_free_ char *root = expand(c, unit_text_value(c->text, "RootDirectory"));

        c->root_directory = isempty(root) ? xstrdup("") : path_simplify(root);
        c->new_root = !STR_IN_SET(c->root_directory, "", "/") || unit_text_has_image_root(c->text);
        c->namespace_required = c->new_root;

        if (c->new_root) {
                add_cover(c, "/", /* always_in_root= */ true, COVER_FOREIGN);
                add_cover(c, "/run", /* always_in_root= */ true, COVER_EMPTY);
        }

        unit_text_words(c->text, STRINGS("InaccessiblePaths", "InaccessibleDirectories"), &inaccessible);
        STRV_FOREACH(entry, &inaccessible)
                add_cover(c, *entry, /* always_in_root= */ false, COVER_INACCESSIBLE);

        add_mounts(c, STRINGS("BindPaths", "BindReadOnlyPaths"), COVER_FOREIGN);
        add_mounts(c, STRINGS("MountImages"), COVER_FOREIGN);
        add_mounts(c, STRINGS("TemporaryFileSystem"), COVER_EMPTY);
        add_protect_home(c);
}

static Cover cover_of(const Covers *c, const char *path) {
        const struct CoverEntry *deepest = NULL;

        FOREACH_ARRAY(entry, c->entries, c->n) {
                if (!path_below(path, entry->path))
                        continue;
                if (entry->cover == COVER_INACCESSIBLE)
                        return COVER_INACCESSIBLE;

                int deeper = deepest ? CMP(strlen(entry->path), strlen(deepest->path)) : 1;
                if (deeper > 0 || (deeper == 0 && entry->cover < deepest->cover))
                        deepest = entry;
        }
        return deepest ? deepest->cover : COVER_HOST;
}

/* The length of the deepest entry of a path list that is above this path, or 0. */
static size_t deepest_entry(const Covers *c, const char *key, const char *path) {
        _cleanup_(strv_done) Strv words = { 0 };
        size_t depth = 0;

        unit_text_words(c->text, STRINGS(key), &words);
        STRV_FOREACH(word, &words) {
                _cleanup_free_ char *dir = locate(c, *word, /* always_in_root= */ false);

                if (dir && path_below(path, dir))
                        depth = MAX(depth, strlen(dir));
        }
        return depth;
}

static bool is_noexec(const Covers *c, const char *path) {
        size_t depth = deepest_entry(c, "NoExecPaths", path);

        return depth > 0 && depth >= deepest_entry(c, "ExecPaths", path);
}

static bool namespace_will_be_made(const Covers *c) {
        if (c->namespace_required || parse_boolean(unit_text_value(c->text, "PrivateUsers")) > 0)
                return true;
        if (c->scope == SCOPE_USER && getuid() != 0)
                return host_implies_private_users() && host_allows_namespaces(CLONE_NEWUSER | CLONE_NEWNS);
        return host_allows_namespaces(CLONE_NEWNS);
}

/* The generator asks about the same two paths for every unit. */
static const char *resolve_once(const char *path) {
        static Map known;
        void **slot = map_ensure(&known, path);

        return *slot = *slot ?: path_resolve("", path);
}

void bind_choose(const UnitText *text, Scope scope, BindOf what, const char *path, bool unreadable,
                 Bind *ret) {
        /* The probe's stand-in has the name under which its standard error should appear in the journal. The
         * last places exist already, so they need no right to create a mount point. */
        static const char *const places[][2] = {
                [BIND_OF_PROBE] = { "/run/" PLAN_DIR_NAME "/" PROGRAM_NAME, PROBE_PATH },
                [BIND_OF_PLAN] = { "/run/" PLAN_DIR_NAME "/plan", LIBEXEC_DIR "/plan" },
        };
        _cleanup_(covers_done) Covers c = { .text = text, .scope = scope };

        covers_load(&c);

        _cleanup_free_ char *expanded = expand(&c, path);
        const char *real = resolve_once(expanded);
        Cover cover = cover_of(&c, real);

        *ret = (Bind){ .path = xstrdup(path) };

        if (!unreadable &&
            (cover == COVER_HOST || (cover == COVER_EMPTY && (!c.new_root || what == BIND_OF_PLAN)))) {
                /* A mount of its own is exempt from NoExecPaths=. ExecPaths= would make it writable. */
                ret->needed = cover == COVER_EMPTY || (what == BIND_OF_PROBE && is_noexec(&c, real));
                return;
        }

        /* Without a namespace nothing is hidden, and a bind to another place would fail the start. */
        if (!unreadable && !namespace_will_be_made(&c))
                return;

        const char *best = NULL;
        int best_score = 0;
        FOREACH_ELEMENT(place, places[what]) {
                Cover there = cover_of(&c, *place);
                bool may_create = scope == SCOPE_SYSTEM || access(*place, F_OK) >= 0;
                int score = there == COVER_EMPTY || (there == COVER_HOST && may_create) ?
                        2 :
                        there == COVER_FOREIGN;

                if (score > best_score) {
                        best = *place;
                        best_score = score;
                }
        }

        if (best)
                replace_string(&ret->path, xstrdup(best));
        ret->needed = best;
}

void bind_done(Bind *bind) {
        free(bind->path);
}

void bind_add_line(const Bind *bind, const char *path, Buffer *drop_in) {
        /* With "-", a missing file fails the probe alone, and so cannot stop a service in warn mode. */
        if (bind->needed)
                buffer_addf(drop_in, "BindReadOnlyPaths=\"-%s\":\"%s\"\n", path, bind->path);
}
