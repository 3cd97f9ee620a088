/* SPDX-License-Identifier: MIT */

/* The verb "lint": finds the units that its operands stand for, and judges each once. */

#include <sys/stat.h>

#include "file-kind.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/policy/policy.h"
#include "generator/lib/unit/template.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/cli/output/listing.h"
#include "hook/cli/socket-operand.h"
#include "hook/cli/verbs.h"
#include "hook/files/template-text.h"
#include "hook/planning/planner.h"
#include "places.h"

typedef struct Linter {
        const Options *options;
        unsigned version;
        Places places;
        Map loose_files;
        Results results;
        size_t n_unit_files; /* of any type */
} Linter;

static void linter_done(Linter *l) {
        places_done(&l->places);
        map_done(&l->loose_files);
        results_done(&l->results);
}

static void conclude_error(Linter *l, const char *operand, int error) {
        (void) results_add(&l->results, operand);
        listing_conclude(l->options, &l->results, error);
}

static void judge(Linter *l, Place *place, Subject *subject) {
        _cleanup_free_ char *key = xformat("%s/%s", subject->fragment ?: "", subject->id);

        if (!map_add_key(place ? &place->judged : &l->loose_files, key))
                return;

        Result *result = results_add(&l->results, subject->id);
        result->path = xstrdup(subject->fragment);

        /* The files beside a.service.in are not those that systemd will find beside a.service. */
        bool has_neighbours = place && !source_suffix(subject->fragment);

        unit_text_reread_templates(&subject->text);
        unit_text_require(&subject->text, &l->options->require);
        judge_settings(&(PlanInput){ .purpose = PLAN_FOR_LINT,
                                     .subject = subject,
                                     .version = l->version,
                                     .index = has_neighbours ? &place->index : NULL,
                                     .tree = place ? &place->tree : NULL,
                                     .sockets = place ? &place->sockets : NULL },
                       &result->report);
        listing_conclude(l->options, &l->results, 0);
}

static void lint_service_file(Linter *l, Place *place, const char *name, const char *operand) {
        _cleanup_(subject_done) Subject subject = { 0 };

        int r = place == &l->places.installed && service_name_kind(name) != NAME_INVALID ?
                subject_find_unit(&place->tree, l->options->scope, name, &subject) :
                subject_find_file(&place->tree, l->options->scope, name, &subject);
        if (r < 0) {
                conclude_error(l, operand, r);
                return;
        }

        /* With neither the name of a service nor a command, it is a piece of one. */
        if (streq(subject.id, UNNAMED_SERVICE) && !streq(name, UNNAMED_SERVICE) &&
            !unit_text_last(&subject.text, "ExecStart")) {
                replace_string(&subject.id, xstrdup(name));
                subject.partial = true;
        }
        judge(l, place, &subject);
}

static void lint_loose_drop_in(Linter *l, const char *path) {
        _cleanup_(subject_done) Subject subject = { 0 };

        int r = subject_read_part(l->options->scope, path, &subject);
        if (r < 0)
                conclude_error(l, path, r);
        else
                judge(l, NULL, &subject);
}

static void lint_unit_name(Linter *l, Place *place, const char *name) {
        _cleanup_(subject_done) Subject subject = { 0 };

        int r = subject_find_unit(&place->tree, l->options->scope, name, &subject);
        if (r < 0)
                conclude_error(l, name, r);
        else
                judge(l, place, &subject);
}

/* Lints the services beside a directory such as service.d that it applies to, and tells if there are any. */
static bool lint_family(Linter *l, Place *place, const char *owner) {
        _cleanup_free_ char *dir = path_join(place->tree.root, place->tree.dirs.items[0]);
        _cleanup_(strv_done) Strv ids = { 0 };
        bool any = false;

        unit_tree_list(&place->tree, &ids);
        STRV_FOREACH(id, &ids) {
                _cleanup_(unit_sources_done) UnitSources sources = { 0 };
                _cleanup_(strv_done) Strv variants = { 0 };

                service_name_variants(*id, &variants);
                if (!streq(owner, "service") && !strv_contains(&variants, owner))
                        continue;

                unit_tree_find(&place->tree, *id, &sources);
                if (sources.fragment && !unit_tree_is_masked(&place->tree, &sources) &&
                    (place == &l->places.installed || path_below(sources.fragment, dir))) {
                        lint_unit_name(l, place, *id);
                        any = true;
                }
        }
        return any;
}

static char *owner_of(const char *drop_in_dir) {
        const char *name = path_basename(drop_in_dir);

        return xstrndup(name, strlen(name) - strlen(".d"));
}

/* With their units, or else alone. The file is the one to name in that case. */
static void lint_drop_ins(Linter *l, Place *place, const char *dir, const char *file) {
        _cleanup_(subject_done) Subject subject = { 0 };
        _cleanup_free_ char *owner = owner_of(dir);
        bool type_wide = streq(owner, "service");

        if (!map_add_key(&place->judged, dir))
                return;

        Presence presence = type_wide ? UNIT_MISSING : place_presence(place, owner);
        if (presence == UNIT_PRESENT)
                lint_unit_name(l, place, owner);
        if (presence != UNIT_MISSING || (drop_in_is_shared(file) && lint_family(l, place, owner)))
                return;

        subject_read(&place->tree, l->options->scope, type_wide ? UNNAMED_SERVICE : owner, &subject);
        if (type_wide)
                replace_string(&subject.id, xstrdup(path_basename(dir)));
        subject.fragment = xstrdup(file);
        subject.partial = true;
        judge(l, place, &subject);
}

/* Without a place, the operand is a file. */
static void lint_socket(Linter *l, Place *place, const char *operand) {
        if (!map_add_key(place ? &place->judged : &l->loose_files, operand))
                return;

        int r = judge_socket_operand(place ? &place->tree : NULL, operand, PLAN_FOR_LINT, l->version,
                                     results_add(&l->results, operand));
        listing_conclude(l->options, &l->results, r);
}

static char *parent_of(const char *path) {
        char *parent = xstrdup(path);

        (void) path_to_parent(parent);
        return parent;
}

/* A file that was only found in a folder may be masked, an alias of nothing, or no unit at all. */
static void lint_file(Linter *l, const char *dir, const char *name, const char *operand) {
        _cleanup_free_ char *path = path_join(dir, name), *parent = parent_of(dir), *owner = NULL;
        FileKind kind = file_kind(dir, name);
        bool valid_name = service_name_kind(name) != NAME_INVALID;

        if (!operand && (kind == FILE_UNKNOWN || (kind == FILE_LOOSE_DROP_IN && !file_is_for_service(path))))
                return;

        l->n_unit_files++;
        switch (kind) {
        case FILE_UNKNOWN:
        case FILE_SERVICE:
                if (operand || !valid_name ||
                    place_presence(places_get(&l->places, dir), name) == UNIT_PRESENT)
                        lint_service_file(l, places_get(&l->places, dir), name, operand ?: path);
                break;
        case FILE_SOCKET:
                if (unit_name_kind(name) == NAME_INVALID)
                        lint_socket(l, NULL, path);
                else if (operand || place_presence(places_get(&l->places, dir), name) == UNIT_PRESENT)
                        lint_socket(l, places_get(&l->places, dir), name);
                break;
        case FILE_DROP_IN:
                lint_drop_ins(l, places_get(&l->places, parent), dir, path);
                break;
        case FILE_SOCKET_DROP_IN:
                owner = owner_of(dir);
                if (unit_name_kind(owner) != NAME_INVALID &&
                    place_presence(places_get(&l->places, parent), owner) == UNIT_PRESENT)
                        lint_socket(l, places_get(&l->places, parent), owner);
                break;
        case FILE_LOOSE_DROP_IN:
                lint_loose_drop_in(l, path);
                break;
        case FILE_OTHER_UNIT:
                break;
        }
}

static bool holds_dependencies(const char *name) {
        return endswith(name, ".wants") || endswith(name, ".requires") || endswith(name, ".upholds");
}

static int list_folder(const char *path, Strv *ret) {
        _cleanup_closedir_ DIR *dir = opendir(path);

        if (!dir)
                return errno == ENOENT || errno == ENOTDIR ? 0 : negative_errno();

        FOREACH_DIRENT(entry, dir)
                strv_add(ret, entry->d_name);
        strv_sort(ret);
        return 0;
}

/* Of the links to directories, only those that systemd follows are followed, and only one level down. */
/* NOLINTNEXTLINE(misc-no-recursion): PATH_MAX limits the depth. */
static void lint_folder(Linter *l, const char *path, bool recursive) {
        _cleanup_free_ char *followed = unit_tree_follow(&l->places.installed.tree, path);
        _cleanup_(strv_done) Strv names = { 0 };

        int r = list_folder(followed, &names);
        if (r < 0)
                conclude_error(l, path, log_error_errno(r, "Cannot list %s: %m", path));

        STRV_FOREACH(name, &names) {
                _cleanup_free_ char *below = path_join(path, *name), *entry = path_join(followed, *name);
                struct stat st;

                if (lstat(entry, &st) < 0) {
                        if (errno != ENOENT)
                                conclude_error(l, below,
                                               log_error_errno(errno, "Cannot read %s: %m", below));
                } else if (drop_in_dir_kind(path) != FILE_UNKNOWN ||
                           (!S_ISDIR(st.st_mode) && drop_in_dir_kind(below) == FILE_UNKNOWN))
                        lint_file(l, path, *name, NULL);
                else if (drop_in_dir_kind(below) != FILE_UNKNOWN ||
                         (recursive && !holds_dependencies(*name)))
                        lint_folder(l, below, recursive);
        }
}

static int lint_folder_operand(Linter *l, const char *operand) {
        _cleanup_free_ char *dir = NULL;
        size_t n_before = l->n_unit_files;

        int r = places_locate(&l->places, operand, operand, &dir);
        if (r < 0)
                return r;

        lint_folder(l, dir, /* recursive= */ true);
        if (l->n_unit_files == n_before)
                return log_error_errno(ENOENT, "There is no unit file or drop-in in %s.", operand);
        return 0;
}

static int lint_file_operand(Linter *l, const char *operand) {
        const char *name = path_basename(operand);
        _cleanup_free_ char *written = xstrndup(operand, (size_t) (name - operand)), *dir = NULL;
        struct stat st;

        int r = places_locate(&l->places, written, operand, &dir);
        if (r < 0)
                return r;

        /* An instance needs no file of its own. */
        if (lstat(operand, &st) < 0 && service_name_kind(name) != NAME_INSTANCE)
                return log_error_errno(errno, "Cannot read %s: %m", operand);

        lint_file(l, dir, name, operand);
        return 0;
}

static int lint_operand(Linter *l, const char *operand) {
        _cleanup_free_ char *as_service = xformat("%s" SERVICE_SUFFIX, operand);
        struct stat st;

        /* A bare word is a service before it is a folder. */
        if (stat(operand, &st) >= 0 && S_ISDIR(st.st_mode) &&
            (strchr(operand, '/') || !places_has_installed(&l->places, as_service)))
                return lint_folder_operand(l, operand);
        if (operand_is_file(operand))
                return lint_file_operand(l, operand);

        if (!name_is_of_other_type(operand) || !places_has_installed(&l->places, operand))
                lint_unit_name(l, &l->places.installed, operand);
        else if (endswith(operand, SOCKET_SUFFIX))
                lint_socket(l, &l->places.installed, operand);
        return 0;
}

static int lint_image(Linter *l) {
        STRV_FOREACH(dir, &l->places.installed.tree.dirs) {
                _cleanup_free_ char *path = path_join(l->places.installed.tree.root, *dir);

                lint_folder(l, path, /* recursive= */ false);
        }

        if (l->n_unit_files == 0)
                return log_error_errno(ENOENT,
                                       "There is no unit in systemd's search path below %s. For a folder of "
                                       "units, leave out --root=.",
                                       l->options->root);
        return 0;
}

ExitStatus verb_lint(const Options *options) {
        _cleanup_(linter_done) Linter l = { .options = options };

        int r = places_open(options->root, options->scope, &l.places);
        l.version = options->systemd_version ?: l.places.version;
        if (r >= 0 && options->operands.n == 0 && options->socket_units.n == 0)
                r = lint_image(&l);
        if (r < 0) {
                conclude_error(&l, options->root, r);
                return listing_finish(options, &l.results);
        }

        STRV_FOREACH(operand, &options->operands) {
                r = lint_operand(&l, *operand);
                if (r < 0)
                        conclude_error(&l, *operand, r);
        }

        STRV_FOREACH(path, &options->socket_units)
                lint_socket(&l, NULL, *path);
        return listing_finish(options, &l.results);
}
