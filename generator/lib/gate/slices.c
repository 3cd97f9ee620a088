/* SPDX-License-Identifier: MIT */

/* Finds a unit's slices by their names, and reads each into a Sandbox. */

#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/numbers.h"
#include "generator/lib/unit/other-settings.h"
#include "slices.h"

#define SLICE_SUFFIX ".slice"

static void sandbox_free(void *s) {
        sandbox_done(s);
        free(s);
}

void slice_cache_done(Map *cache) {
        map_done_with(cache, sandbox_free);
}

static void add_drop_ins(const char *slice_path, Map *by_name, Strv *names) {
        _cleanup_free_ char *path = xformat("%s.d", slice_path);
        _cleanup_closedir_ DIR *dir = opendir(path);

        if (!dir)
                return;

        FOREACH_DIRENT(entry, dir)
                if (endswith(entry->d_name, ".conf") && !map_contains(by_name, entry->d_name)) {
                        *map_ensure(by_name, entry->d_name) = path_join(path, entry->d_name);
                        strv_add(names, entry->d_name);
                }
}

static void read_slice(const UnitTree *tree, const char *name, UnitText *text) {
        _cleanup_(strv_done) Strv names = { 0 };
        Map drop_ins = { 0 };
        bool has_fragment = false;

        STRV_FOREACH(dir, &tree->dirs) {
                _cleanup_free_ char *path = xformat("%s%s/%s", tree->root, *dir, name);

                if (path_is_generated(*dir))
                        continue;
                if (!has_fragment && access(path, F_OK) >= 0) {
                        has_fragment = true;
                        (void) unit_text_read(text, path);
                }
                add_drop_ins(path, &drop_ins, &names);
        }

        strv_sort(&names);
        STRV_FOREACH(file, &names)
                (void) unit_text_read(text, map_get(&drop_ins, *file));
        map_done_with(&drop_ins, free);
}

static const Sandbox *load_slice(const UnitTree *tree, Scope scope, const char *name, Map *cache) {
        _cleanup_(unit_text_done) UnitText text = { .is_slice = true };
        void **slot = map_ensure(cache, name);

        if (!*slot) {
                read_slice(tree, name, &text);
                *slot = xcalloc(1, sizeof(Sandbox));
                sandbox_from_text(&text, &(UnitContext){ .scope = scope, .version = KNOWN_SYSTEMD_VERSION },
                                  *slot);
        }
        return *slot;
}

/* Without its suffix. An instance goes into a slice that is named after its template. */
static char *slice_of(const UnitContext *unit, const UnitText *text) {
        _cleanup_free_ char *written = specifiers_resolve(unit, unit_text_slice(text)) ?: xstrdup("");
        const char *id = unit->name, *suffix = endswith(written, SLICE_SUFFIX);
        Buffer b = { 0 };

        if (suffix && suffix != written && !strchr(written, '/'))
                return xstrndup(written, (size_t) (suffix - written));

        buffer_add(&b, unit->scope == SCOPE_USER ? "app" : "system");
        if (id && strchr(id, '@'))
                for (buffer_add(&b, "-"); *id != '@'; id++)
                        buffer_addf(&b, *id == '-' || *id == '\\' ? "\\x%02x" : "%c", *id);
        return buffer_finish(&b);
}

/* From the unit's own up to the root slice. a-b.slice is in a.slice. */
static void list_slices(const UnitContext *unit, const UnitText *text, Strv *ret) {
        _cleanup_free_ char *stem = slice_of(unit, text);

        for (; !isempty(stem); *(strrchr(stem, '-') ?: stem) = '\0')
                strv_consume(ret, xformat("%s" SLICE_SUFFIX, stem));
        strv_add_unique(ret, "-" SLICE_SUFFIX);
}

static void tighten(Limits *limits, const Sandbox *s) {
        if (!limits->one_task && s->tasks_max.on && s->tasks_max.number == 1)
                limits->one_task = &s->tasks_max;
        if (s->cpu_quota.on &&
            s->cpu_quota.number < (limits->cpu_quota ? limits->cpu_quota->number : USEC_PER_SEC))
                limits->cpu_quota = &s->cpu_quota;
}

Limits limits_of_unit(const UnitTree *tree, const UnitContext *unit, const UnitText *text, const Sandbox *s,
                      Map *cache) {
        _cleanup_(strv_done) Strv names = { 0 };
        Limits limits = { 0 };

        tighten(&limits, s);
        list_slices(unit, text, &names);
        STRV_FOREACH(name, &names)
                tighten(&limits, load_slice(tree, unit->scope, *name, cache));
        return limits;
}

bool slices_deny_addresses(const UnitTree *tree, const UnitContext *unit, const UnitText *text) {
        _cleanup_(slice_cache_done) Map cache = { 0 };
        _cleanup_(strv_done) Strv names = { 0 };

        list_slices(unit, text, &names);
        STRV_FOREACH(name, &names)
                if (load_slice(tree, unit->scope, *name, &cache)->ip_address_deny.on)
                        return true;
        return false;
}

void slices_add_allowed_addresses(const UnitTree *tree, const UnitContext *unit, const UnitText *text,
                                  Sandbox *s) {
        _cleanup_(slice_cache_done) Map cache = { 0 };
        _cleanup_(strv_done) Strv names = { 0 };

        list_slices(unit, text, &names);
        STRV_FOREACH(name, &names) {
                const Setting *allow = &load_slice(tree, unit->scope, *name, &cache)->ip_address_allow;

                FOREACH_ARRAY(prefix, allow->prefixes, allow->n_prefixes) {
                        prefix->slice = sandbox_keep(s, *name);
                        ARRAY_APPEND(s->slice_allows, s->n_slice_allows, *prefix);
                }
        }
}
