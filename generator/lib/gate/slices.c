/* SPDX-License-Identifier: MIT */

#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/setting.h"
#include "generator/lib/unit/numbers.h"
#include "generator/lib/unit/scope.h"
#include "generator/lib/unit/unit-name.h"
#include "slices.h"

#define SLICE_SUFFIX ".slice"

static void slice_text_free(void *text) {
        unit_text_done(text);
        free(text);
}

void slice_cache_done(Map *cache) {
        map_done_with(cache, slice_text_free);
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

static UnitText *read_slice(const UnitTree *tree, const char *name) {
        UnitText *text = xcalloc(1, sizeof(UnitText));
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
        return text;
}

/* systemd drops a bad value, and keeps the one before it. */
static bool line_sets(const Line *line, const char *section, const char *key) {
        if (!streq(line->key, key) || !line_is_in(line, section))
                return false;

        _cleanup_(sandbox_done) Sandbox s;
        _cleanup_free_ char *why = NULL;

        sandbox_init(&s, SCOPE_SYSTEM, KNOWN_SYSTEMD_VERSION);
        return isempty(line->value) || setting_from_value(&s, directive_find(key), line->value, &why) >= 0;
}

static void tighten(Limits *limits, const UnitText *text, const char *section) {
        const Line *tasks = NULL, *quota = NULL;
        uint64_t n;

        FOREACH_LINE(line, text)
                if (line_sets(line, section, "TasksMax"))
                        tasks = line;
                else if (line_sets(line, section, "CPUQuota"))
                        quota = line;

        if (tasks && !limits->one_task && parse_number(tasks->value, 1, 1, &n))
                limits->one_task = tasks;
        if (quota && parse_share(quota->value, &n) && n > 0 && n < limits->cpu_permyriad) {
                limits->cpu_quota = quota;
                limits->cpu_permyriad = n;
        }
}

/* Without its suffix. An instance goes into a slice that is named after its template. */
static char *slice_of(const UnitContext *unit, const UnitText *text) {
        _cleanup_free_ char *written =
                specifiers_resolve(unit, unit_text_value(text, "Slice")) ?: xstrdup("");
        const char *id = unit->name, *suffix = endswith(written, SLICE_SUFFIX);
        Buffer b = { 0 };

        if (suffix && !strchr(written, '/'))
                return xstrndup(written, (size_t) (suffix - written));
        if (!id || !strchr(id, '@'))
                return xstrdup("");

        buffer_add(&b, unit->scope == SCOPE_USER ? "app-" : "system-");
        for (; *id != '@'; id++)
                if (*id == '-' || *id == '\\')
                        buffer_addf(&b, "\\x%02x", *id);
                else
                        buffer_add_bytes(&b, id, 1);
        return buffer_finish(&b);
}

Limits limits_of_unit(const UnitTree *tree, const UnitContext *unit, const UnitText *text, Map *cache) {
        _cleanup_free_ char *stem = slice_of(unit, text);
        Limits limits = { .cpu_permyriad = 10000 };

        tighten(&limits, text, unit_text_section(text));

        /* a-b.slice is in a.slice. */
        for (; !isempty(stem); *(strrchr(stem, '-') ?: stem) = '\0') {
                _cleanup_free_ char *name = xformat("%s" SLICE_SUFFIX, stem);
                void **slot = map_ensure(cache, name);

                *slot = *slot ?: read_slice(tree, name);
                tighten(&limits, *slot, "Slice");
        }
        return limits;
}

static bool denies_addresses(const UnitTree *tree, const char *stem) {
        _cleanup_free_ char *name = xformat("%s" SLICE_SUFFIX, stem);
        UnitText *text = read_slice(tree, name);
        bool denies = false;

        FOREACH_LINE(line, text)
                if (line_sets(line, "Slice", "IPAddressDeny"))
                        denies = !isempty(line->value);
        slice_text_free(text);
        return denies;
}

/* Their stems, from the unit's own up to the root slice. */
static void list_slices(const UnitContext *unit, const UnitText *text, Strv *ret) {
        _cleanup_free_ char *stem = slice_of(unit, text);

        if (isempty(stem))
                replace_string(&stem, xstrdup(unit->scope == SCOPE_USER ? "app" : "system"));

        for (; !isempty(stem); *(strrchr(stem, '-') ?: stem) = '\0')
                strv_add(ret, stem);
        strv_add_unique(ret, "-");
}

bool slices_deny_addresses(const UnitTree *tree, const UnitContext *unit, const UnitText *text) {
        _cleanup_(strv_done) Strv stems = { 0 };

        list_slices(unit, text, &stems);
        STRV_FOREACH(stem, &stems)
                if (denies_addresses(tree, *stem))
                        return true;
        return false;
}

static void add_allowed_addresses(const UnitTree *tree, const char *name, Sandbox *s) {
        UnitText *text = read_slice(tree, name);
        _cleanup_(sandbox_done) Sandbox slice;

        sandbox_init(&slice, s->scope, s->version);
        FOREACH_LINE(line, text) {
                _cleanup_free_ char *why = NULL;

                if (!line_sets(line, "Slice", "IPAddressAllow"))
                        continue;
                if (isempty(line->value))
                        setting_clear(&slice.ip_address_allow);
                (void) setting_from_value(&slice, directives + DIRECTIVE_ip_address_allow, line->value,
                                          &why);
        }

        FOREACH_ARRAY(prefix, slice.ip_address_allow.prefixes, slice.ip_address_allow.n_prefixes) {
                prefix->slice = sandbox_keep(s, name);
                ARRAY_APPEND(s->slice_allows, s->n_slice_allows, *prefix);
        }
        slice_text_free(text);
}

void slices_add_allowed_addresses(const UnitTree *tree, const UnitContext *unit, const UnitText *text,
                                  Sandbox *s) {
        _cleanup_(strv_done) Strv stems = { 0 };

        list_slices(unit, text, &stems);
        STRV_FOREACH(stem, &stems) {
                _cleanup_free_ char *name = xformat("%s" SLICE_SUFFIX, *stem);

                add_allowed_addresses(tree, name, s);
        }
}
