/* SPDX-License-Identifier: MIT */

/* Resolves a name or a path to a unit's files, and reads them. */

#include <assert.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/gate/gate.h"
#include "generator/lib/unit/unit-name.h"
#include "generator/lib/unit/unread-files.h"
#include "subject.h"

void subject_done(Subject *subject) {
        free(subject->id);
        free(subject->run_as);
        free(subject->fragment);
        free(subject->gate);
        unit_text_done(&subject->text);
}

void unit_tree_scan_scope(UnitTree *tree, Scope scope) {
        _cleanup_(strv_done) Strv search_path = { 0 };

        scope_search_path(scope, &search_path);
        unit_tree_scan(tree, "", &search_path, TREE_WHOLE);
}

void unit_tree_scan_before(UnitTree *tree, const char *dir, const UnitTree *other) {
        _cleanup_(strv_done) Strv search_path = { 0 };

        strv_add(&search_path, dir);
        STRV_FOREACH(each, &other->dirs)
                strv_add(&search_path, *each);
        unit_tree_scan(tree, other->root, &search_path, TREE_WHOLE);
}

bool operand_is_file(const char *operand) {
        struct stat st;

        return strchr(operand, '/') ||
                (strchr(operand, '.') && stat(operand, &st) >= 0 && S_ISREG(st.st_mode));
}

bool name_is_of_other_type(const char *name) {
        const char *dot = strrchr(name, '.');

        return dot && word_in(dot + 1, "socket target device mount automount swap timer path slice scope");
}

static int refuse_other_types(const char *operand) {
        if (name_is_of_other_type(operand))
                return log_error_errno(EINVAL, "%s is not a service. Name the service that it belongs to.",
                                       operand);
        return 0;
}

int operand_to_service_name(const char *operand, char **ret) {
        _cleanup_free_ char *name =
                xformat("%s%s", operand, endswith(operand, SERVICE_SUFFIX) ? "" : SERVICE_SUFFIX);

        int r = refuse_other_types(operand);
        if (r < 0)
                return r;
        if (service_name_kind(name) == NAME_INVALID)
                return log_error_errno(EINVAL, "\"%s\" is not the name of a service.", operand);

        *ret = TAKE(name);
        return 0;
}

int operand_to_gateable_name(const char *operand, char **ret) {
        if (!endswith(operand, SOCKET_SUFFIX))
                return operand_to_service_name(operand, ret);
        if (unit_name_kind(operand) == NAME_INVALID)
                return log_error_errno(EINVAL, "\"%s\" is not the name of a socket.", operand);

        *ret = xstrdup(operand);
        return 0;
}

static void read_file_in(const UnitTree *tree, const char *path, UnitText *text) {
        _cleanup_free_ char *followed = unit_tree_follow(tree, path);

        (void) unit_text_read(text, followed);
}

static void read_sources(const UnitTree *tree, const UnitSources *sources, Scope scope, Subject *ret) {
        *ret = (Subject){
                .id = xstrdup(sources->id),
                .run_as = service_name_kind(sources->id) == NAME_TEMPLATE ?
                        service_name_with_instance(sources->id, TRIAL_INSTANCE) :
                        xstrdup(sources->id),
                .fragment = sources->fragment ? xstrdup(sources->fragment) : NULL,
                .scope = scope,
        };

        ret->text.is_socket = endswith(sources->id, SOCKET_SUFFIX);
        if (sources->fragment)
                read_file_in(tree, sources->fragment, &ret->text);

        STRV_FOREACH(path, &sources->drop_ins)
                if (path_is_gate(*path))
                        replace_string(&ret->gate, xstrdup(*path));
                else
                        read_file_in(tree, *path, &ret->text);
}

void subject_read(const UnitTree *tree, Scope scope, const char *name, Subject *ret) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };

        unit_tree_find(tree, name, &sources);
        read_sources(tree, &sources, scope, ret);
}

static int verify_file(const char *path, const char *followed) {
        struct stat st;

        if (stat(followed, &st) < 0 || access(followed, R_OK) < 0)
                return log_error_errno(errno, "Cannot read %s: %m", path);
        if (!S_ISREG(st.st_mode))
                return log_error_errno(EINVAL, "%s is not a regular file. Name a unit file.", path);
        return 0;
}

int subject_read_part(Scope scope, const char *path, Subject *ret) {
        int r = verify_file(path, path);
        if (r < 0)
                return r;

        *ret = (Subject){ .id = xstrdup(path_basename(path)),
                          .run_as = xstrdup(UNNAMED_SERVICE),
                          .fragment = xstrdup(path),
                          .scope = scope,
                          .partial = true };
        (void) unit_text_read(&ret->text, path);
        return 0;
}

static int verify_sources(const UnitTree *tree, const UnitSources *sources) {
        _cleanup_free_ char *followed = unit_tree_follow(tree, sources->fragment);

        if (unit_tree_is_masked(tree, sources))
                return log_error_errno(ERFKILL, "%s is masked: %s is empty. Unmask it first.", sources->id,
                                       sources->fragment);
        return verify_file(sources->fragment, followed);
}

int subject_find_unit(const UnitTree *tree, Scope scope, const char *operand, Subject *ret) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_free_ char *name = NULL;

        int r = operand_to_service_name(operand, &name);
        if (r < 0)
                return r;

        unit_tree_find(tree, name, &sources);
        if (!sources.fragment)
                return log_error_errno(
                        ENOENT,
                        "There is no unit or file %s. \"systemctl%s list-unit-files\" lists the units.",
                        name, scope_option(scope));

        r = verify_sources(tree, &sources);
        if (r < 0)
                return r;

        read_sources(tree, &sources, scope, ret);
        return 0;
}

int subject_find_file(const UnitTree *tree, Scope scope, const char *file_name, Subject *ret) {
        assert(tree->dirs.n > 0);

        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_free_ char *dir = path_join(tree->root, tree->dirs.items[0]),
                            *path = path_join(dir, file_name);
        struct stat st;

        /* A file such as foo.service.in has no drop-ins of its own. */
        bool named = service_name_kind(file_name) != NAME_INVALID;
        unit_tree_find(tree, named ? file_name : UNNAMED_SERVICE, &sources);

        const char *suffix = strstr(file_name, SERVICE_SUFFIX ".");
        if (!named && suffix) {
                _cleanup_free_ char *id =
                        xformat("%.*s" SERVICE_SUFFIX, (int) (suffix - file_name), file_name);

                if (service_name_kind(id) != NAME_INVALID)
                        replace_string(&sources.id, TAKE(id));
        }

        /* The name may lead on to an alias's target, or to a template beside it. But an installed unit must
         * not be taken for a file that is missing. */
        if (!named || !sources.fragment ||
            (lstat(path, &st) < 0 &&
             !streq(path_below(sources.fragment, dir) ?: "", path_basename(sources.fragment))))
                replace_string(&sources.fragment, TAKE(path));

        int r = verify_sources(tree, &sources);
        if (r < 0)
                return r;

        read_sources(tree, &sources, scope, ret);
        return 0;
}

static int find_file(const UnitTree *host, Scope scope, const char *path, Subject *ret) {
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };
        const char *name = path_basename(path);

        int r = refuse_other_types(path);
        if (r < 0)
                return r;

        _cleanup_free_ char *written_dir = xformat("%.*s.", (int) (name - path), path),
                            *dir = realpath(written_dir, NULL);
        if (!dir)
                return log_error_errno(errno, "Cannot read %s: %m", path);

        unit_tree_scan_before(&tree, dir, host);
        return subject_find_file(&tree, scope, name, ret);
}

int subject_find(const UnitTree *tree, Scope scope, const char *operand, Subject *ret) {
        return (operand_is_file(operand) ? find_file : subject_find_unit)(tree, scope, operand, ret);
}

static int verify_socket(const Subject *subject) {
        bool has_section = false;

        FOREACH_LINE(line, &subject->text) {
                if (line->kind == LINE_FATAL || line->kind == LINE_OVERSIZED)
                        return log_error_errno(EBADMSG, "%s:%u: systemd stops reading the file: %s.",
                                               line->path, line->number, line->value);
                has_section = has_section || line_is_in(line, "Socket");
        }
        if (!has_section)
                return log_error_errno(EINVAL, "%s has no [Socket] section. Name a socket unit's file.",
                                       subject->fragment);
        return 0;
}

int subject_find_socket(const UnitTree *tree, const char *operand, Subject *ret) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(unit_tree_done) UnitTree beside = { 0 };
        const char *name = path_basename(operand);
        bool named = endswith(name, SOCKET_SUFFIX) && unit_name_kind(name) != NAME_INVALID;

        if (!tree) {
                _cleanup_free_ char *written_dir = xformat("%.*s.", (int) (name - operand), operand),
                                    *dir = realpath(written_dir, NULL);

                unit_tree_scan(&beside, "", &(Strv){ .items = &dir, .n = !!dir }, TREE_WHOLE);
        }

        unit_tree_find(tree ?: &beside, named ? name : "unnamed" SOCKET_SUFFIX, &sources);
        if (!tree)
                replace_string(&sources.fragment, xstrdup(operand));
        if (!sources.fragment)
                return log_error_errno(ENOENT, "There is no unit or file %s.", operand);

        tree = tree ?: &beside;
        int r = verify_sources(tree, &sources);
        if (r < 0)
                return r;

        read_sources(tree, &sources, SCOPE_SYSTEM, ret);
        if (!named)
                replace_string(&ret->id, xstrdup(name));
        return verify_socket(ret);
}
