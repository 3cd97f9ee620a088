/* SPDX-License-Identifier: MIT */

/* Goes by the links that enable a watcher, and by the names of the units that run. */

#include <glob.h>
#include <inttypes.h>

#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/unit-name.h"
#include "watchers.h"

static char *find_service(const UnitTree *tree, const char *word) {
        _cleanup_free_ char *name =
                xformat("%s%s", word, endswith(word, SERVICE_SUFFIX) ? "" : SERVICE_SUFFIX);
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };

        if (service_name_kind(name) != NAME_PLAIN && service_name_kind(name) != NAME_INSTANCE)
                return NULL;

        unit_tree_find(tree, name, &sources);
        return sources.fragment ? TAKE(sources.id) : NULL;
}

char *watched_service(const UnitTree *tree, const char *instance) {
        _cleanup_free_ char *quoted = xformat("\"%s\"", instance), *unescaped = NULL;
        const char *p = quoted;

        /* systemd-escape writes a dash as \x2d. */
        return find_service(tree, instance)      ?:
                unquote_word(&p, &unescaped) > 0 ? find_service(tree, unescaped) :
                                                   NULL;
}

static void add_watcher(const UnitTree *tree, const char *name, bool is_running, Map *watchers) {
        if (!startswith(name, WATCHER_PREFIX) || service_name_kind(name) != NAME_INSTANCE)
                return;

        _cleanup_free_ char *instance = service_name_instance(name), *id = watched_service(tree, instance);
        if (!id || map_contains(watchers, id))
                return;

        WatcherUnit *watcher = *map_ensure(watchers, id) = xcalloc(1, sizeof(WatcherUnit));
        *watcher = (WatcherUnit){ .name = xstrdup(name), .is_running = is_running };
}

void watchers_find(const UnitTree *tree, const Strv *running_units, Map *ret) {
        STRV_FOREACH(name, running_units)
                add_watcher(tree, *name, /* is_running= */ true, ret);

        STRV_FOREACH(dir, &tree->dirs) {
                _cleanup_free_ char *pattern = xformat("%s%s/*.wants/" WATCHER_PREFIX "*", tree->root, *dir);
                _cleanup_(globfree) glob_t links = { 0 };

                if (glob(pattern, GLOB_NOESCAPE, NULL, &links) == 0)
                        FOREACH_ARRAY(link, links.gl_pathv, links.gl_pathc)
                                add_watcher(tree, path_basename(*link), /* is_running= */ false, ret);
        }
}

static void watcher_unit_free(void *p) {
        WatcherUnit *watcher = p;

        free(watcher->name);
        free(watcher);
}

void watchers_done(Map *watchers) {
        map_done_with(watchers, watcher_unit_free);
}

int denial_counts_read(const char *path, DenialCounts *ret) {
        _cleanup_(strv_done) Strv numbers = { 0 };
        _cleanup_free_ char *text = NULL;

        int r = read_attribute(path, &text);
        if (r < 0)
                return r;

        strv_split(&numbers, text, " ");
        *ret = (DenialCounts){ strv_get_u64(&numbers, 0), strv_get_u64(&numbers, 1),
                               strv_get_u64(&numbers, 2), strv_get_u64(&numbers, 3) != 0 };
        return MAX(ret->n_fail, MAX(ret->n_warn, ret->n_lost)) == UINT64_MAX ? -EBADMSG : 0;
}

int denial_counts_write(const char *path, const DenialCounts *counts) {
        _cleanup_free_ char *text = xformat("%" PRIu64 " %" PRIu64 " %" PRIu64 " %d\n", counts->n_fail,
                                            counts->n_warn, counts->n_lost, counts->is_partial);

        return replace_file(path, text, strlen(text), 0644);
}
