/* SPDX-License-Identifier: MIT */

/* Scans the search path, an image given by --root=, or a file's own directory. */

#include <glob.h>
#include <sys/stat.h>

#include "file-kind.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "places.h"

static void place_done(Place *place) {
        unit_tree_done(&place->tree);
        dir_index_done(&place->index);
        socket_index_done(&place->sockets);
        map_done(&place->judged);
}

static void place_free(void *place) {
        place_done(place);
        free(place);
}

void places_done(Places *places) {
        place_done(&places->installed);
        map_done_with(&places->folders, place_free);
}

/* systemd names its private library after its version. 0 if the image has none. */
static unsigned version_in_image(const char *root) {
        _cleanup_(buffer_done) Buffer pattern = { 0 };
        _cleanup_(globfree) glob_t found = { 0 };

        for (; *root; root++)
                buffer_addf(&pattern, "%s%c", strchr("\\*?[{", *root) ? "\\" : "", *root);
        buffer_add(&pattern, "/usr/lib{,64,/*}/systemd/libsystemd-shared-[0-9]*.so");
        if (glob(pattern.text, GLOB_BRACE, NULL, &found) != 0)
                return 0;

        const char *name = path_basename(found.gl_pathv[0]);
        return (unsigned) strtoul(name + strcspn(name, DIGITS), NULL, 10);
}

int places_open(const char *root, Scope scope, Places *ret) {
        _cleanup_(strv_done) Strv search_path = { 0 };
        _cleanup_free_ char *real = NULL;

        *ret = (Places){ .is_image = root };
        if (root) {
                _cleanup_free_ char *as_dir = xformat("%s/", root);

                real = realpath(as_dir, NULL);
                if (!real)
                        return log_error_errno(errno, "Cannot use --root=%s: %m", root);

                ret->version = version_in_image(real);
                (void) unsetenv("SYSTEMD_UNIT_PATH"); /* It speaks of this machine. */
        }

        scope_search_path(scope, &search_path);
        unit_tree_scan(&ret->installed.tree, real && !streq(real, "/") ? real : "", &search_path,
                       TREE_WHOLE);
        dir_index_scan(&ret->installed.index, ret->installed.tree.root, &search_path);
        return 0;
}

int places_locate(const Places *places, const char *written, const char *operand, char **ret) {
        _cleanup_free_ char *dir = xstrdup(isempty(written) ? "." : written), *name = xstrdup("");
        const char *root = places->installed.tree.root;

        while (strlen(dir) > 1 && endswith(dir, "/"))
                dir[strlen(dir) - 1] = '\0';
        if (drop_in_dir_kind(dir) != FILE_UNKNOWN) {
                replace_string(&name, xstrdup(path_basename(dir)));
                replace_string(&dir, xformat("%.*s.", (int) (strlen(dir) - strlen(name)), dir));
        }

        _cleanup_free_ char *real = realpath(dir, NULL);
        if (!real)
                return log_error_errno(errno, "Cannot read %s: %m", operand);
        if (!isempty(root) && !path_below(real, root))
                return log_error_errno(EINVAL, "%s is outside of --root=%s.", operand, root);

        *ret = path_join(real, name);
        return 0;
}

Place *places_get(Places *places, const char *dir) {
        const UnitTree *installed = &places->installed.tree;
        _cleanup_free_ char *inside = path_join("/", dir + strlen(installed->root));
        _cleanup_(strv_done) Strv alone = { 0 };
        bool is_installed = strv_contains(&installed->dirs, inside);

        /* In an image, a file has the priority that the image gives it. */
        if (places->is_image && is_installed)
                return &places->installed;

        void **slot = map_ensure(&places->folders, dir);
        if (*slot)
                return *slot;

        Place *place = *slot = xcalloc(1, sizeof(Place));
        unit_tree_scan_before(&place->tree, inside, installed);
        strv_add(&alone, inside);
        dir_index_scan(&place->index, installed->root, is_installed ? &installed->dirs : &alone);
        place->index.is_repository = !is_installed;
        return place;
}

bool places_has_installed(const Places *places, const char *name) {
        STRV_FOREACH(dir, &places->installed.tree.dirs) {
                _cleanup_free_ char *path = xformat("%s%s/%s", places->installed.tree.root, *dir, name);
                struct stat st;

                if (lstat(path, &st) >= 0)
                        return true;
        }
        return false;
}

Presence place_presence(const Place *place, const char *name) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };

        unit_tree_find(&place->tree, name, &sources);
        if (!sources.fragment)
                return UNIT_MISSING;
        return unit_tree_is_masked(&place->tree, &sources) ? UNIT_MASKED : UNIT_PRESENT;
}
