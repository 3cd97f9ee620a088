/* SPDX-License-Identifier: MIT */

/* Decides which units get a gate, and writes the gates, the copies of their text and the list of them. */

#include <unistd.h>

#include "generate.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/gate/gate.h"
#include "generator/lib/gate/reserve.h"
#include "generator/lib/unit/text-copy.h"
#include "generator/lib/unit/unit-name.h"

typedef struct Generator {
        Generation how;
        GateList gates;
        Map mentions; /* drop-in path → whether it mentions our settings, since many units share some */
        Map copies;   /* stamp → TextCopy */
        Map slices;
        bool any_gate_is_inherited;
        bool changed;
        int error;
} Generator;

static void text_copy_free(void *copy) {
        text_copy_done(copy);
        free(copy);
}

static void generator_done(Generator *g) {
        gate_list_done(&g->gates);
        map_done(&g->mentions);
        map_done_with(&g->copies, text_copy_free);
        slice_cache_done(&g->slices);
}

static void write_output(Generator *g, const char *path, const char *data, size_t size, mode_t mode) {
        _cleanup_(buffer_done) Buffer old = { 0 };

        /* The manager would take a newer file for a reason to reload. */
        if (g->how.reloaded && read_file(path, &old) >= 0 && old.length == size &&
            memcmp(old.text, data, size) == 0)
                return;

        int r = replace_file_with_reserve(g->how.scope, path, data, size, mode);

        /* The directory is gone if the next reload has begun. */
        if (r < 0 && !(r == -ENOENT && g->how.reloaded))
                g->error = log_error_errno(r, "Cannot write %s: %m", path);
        g->changed = true;
}

static void write_drop_in(Generator *g, const char *dir, const char *name, const char *file_name,
                          const char *text) {
        _cleanup_free_ char *path = xformat("%s/%s.d/%s", dir, name, file_name);

        write_output(g, path, text, strlen(text), 0644);
}

static void write_load_file(Generator *g, const char *name, const char *data, size_t size, mode_t mode) {
        _cleanup_free_ char *path = xformat("%s/" LOAD_DIR_NAME "/%s", g->how.normal_dir, name);

        write_output(g, path, data, size, mode);
}

static bool file_mentions_opt_in(const Generator *g, const char *path) {
        _cleanup_free_ char *followed = unit_tree_follow(g->how.tree, path);
        _cleanup_(buffer_done) Buffer data = { 0 };

        int r = read_file(followed, &data);
        if (r < 0 && r != -ENOENT && !g->how.reloaded)
                (void) log_warning_errno(r, "Cannot read %s, so any " KEY_OPT_IN "= in it is not seen: %m",
                                         path);
        return r >= 0 && opt_in_is_mentioned(data.text, data.length);
}

static bool unit_mentions_opt_in(Generator *g, const UnitSources *sources) {
        STRV_FOREACH(path, &sources->drop_ins) {
                if (map_add_key(&g->mentions, *path) && file_mentions_opt_in(g, *path))
                        *map_ensure(&g->mentions, *path) = g;
                if (map_get(&g->mentions, *path))
                        return true;
        }
        return sources->fragment && file_mentions_opt_in(g, sources->fragment);
}

/* No directory can be named after the very longest units, but an alias's drop-ins reach them too. */
static char *name_for_drop_in(Generator *g, const char *id) {
        if (strlen(id) + strlen(".d") <= UNIT_NAME_MAX)
                return xstrdup(id);

        _cleanup_free_ char *hash = gate_hook_instance(id);
        char *alias = xformat("sandboxcheck%s%s", hash, strchr(id, '@') ?: strrchr(id, '.'));
        _cleanup_free_ char *path = path_join(g->how.normal_dir, alias);

        if (symlink(id, path) < 0 && errno != EEXIST)
                g->error = log_error_errno(errno, "Cannot gate %s, whose name is too long: %m", id);
        return alias;
}

static void warn_of_own_lines(const char *id, const UnitText *text, const OptIn *opt_in) {
        FOREACH_LINE(line, text) {
                const char *mistake = opt_in_line_mistake(line);

                if (mistake)
                        log_warning("%s:%u: This line has no effect: %s.", line->path, line->number,
                                    mistake);
        }

        if (opt_in->overridden && opt_in->mode == MODE_NO) {
                _cleanup_free_ char *what = opt_in_describe_override(opt_in);

                log_warning("%s:%u: %s: %s.", opt_in->line->path, opt_in->line->number, id, what);
        }
}

static void copy_file(const Generator *g, const char *path, TextCopy *copy) {
        _cleanup_free_ char *followed = unit_tree_follow(g->how.tree, path);

        text_copy_add(copy, followed);
}

static void copy_text(Generator *g, const char *stamp, const UnitSources *sources) {
        void **slot = map_ensure(&g->copies, stamp);
        TextCopy *copy = *slot = *slot ?: xcalloc(1, sizeof(TextCopy));

        if (sources->fragment)
                copy_file(g, sources->fragment, copy);
        STRV_FOREACH(path, &sources->drop_ins)
                copy_file(g, *path, copy);
}

static void write_gate(Generator *g, const UnitSources *sources, Gate gate) {
        const UnitContext unit = { .name = gate.id, .fragment = sources->fragment, .scope = g->how.scope };
        _cleanup_(sandbox_done) Sandbox sandbox;

        gate_read_sandbox(gate.text, g->how.scope, &sandbox);

        const Limits limits = limits_of_unit(g->how.tree, &unit, gate.text, &sandbox, &g->slices);
        gate.sandbox = &sandbox;
        gate.no_probe = no_probe_find(gate.text, &unit, &sandbox, &limits);

        _cleanup_free_ char *name = name_for_drop_in(g, gate.id), *drop_in = gate_format(&gate);
        write_drop_in(g, g->how.normal_dir, name, g->gates.file_name, drop_in);
        gate_list_add(&g->gates, gate.id, gate.mode, gate.stamp);
}

/* A template's gate reaches all its instances, and that of "a-.service" every "a-*.service", under whichever
 * of their names. */
static bool inherits_gate(const Generator *g, const GateList *gates, const char *id) {
        _cleanup_(strv_done) Strv names = { 0 }, variants = { 0 };

        unit_tree_names(g->how.tree, id, &names);
        STRV_FOREACH(name, &names)
                service_name_variants(*name, &variants);

        STRV_FOREACH(variant, &variants)
                if (gate_list_mode(gates, *variant) != MODE_NO)
                        return true;
        return false;
}

static void gate_if_opted_in(Generator *g, const char *id) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(unit_text_done) UnitText text = { 0 };
        OptIn opt_in;

        unit_tree_find(g->how.tree, id, &sources);
        if (!unit_mentions_opt_in(g, &sources) || unit_tree_is_masked(g->how.tree, &sources))
                return;

        unit_tree_read(g->how.tree, &sources, &text);
        opt_in_parse(&text, &opt_in);
        if (!g->how.reloaded)
                warn_of_own_lines(id, &text, &opt_in);

        Mode mode = MIN(opt_in.mode, g->how.mode_limit);
        if (mode == MODE_NO)
                return;

        _cleanup_free_ char *stamp = gate_stamp(id, &text);
        write_gate(
                g, &sources,
                (Gate){ .id = id, .text = &text, .mode = mode, .stamp = stamp, .is_late = g->how.reloaded });
        if (!text.oversized)
                copy_text(g, stamp, &sources);
}

/* A unit that is not loaded starts with its files as they are now, which may hide the probe. */
static void refit_gate(Generator *g, const char *id, const ListedGate *listed) {
        _cleanup_free_ char *path = xformat("%s/%s.d/%s", g->how.normal_dir, id, g->gates.file_name);
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(gate_file_done) GateFile old;

        gate_list_add(&g->gates, id, listed->mode, listed->stamp);

        /* The hook of a unit that was loaded without a probe reads the reason there. */
        if (gate_file_read(path, &old) < 0 || old.no_probe.key)
                return;

        unit_tree_find(g->how.tree, id, &sources);
        unit_tree_read(g->how.tree, &sources, &text);
        write_gate(g, &sources, (Gate){ .id = id, .text = &text, .mode = old.mode, .stamp = listed->stamp });
}

static void generate_unit(Generator *g, const char *id) {
        const GateList *reloaded = g->how.reloaded;
        const ListedGate *listed = reloaded ? map_get(&reloaded->by_unit, id) : NULL;

        if (unit_is_ours(id))
                return;

        if (listed && listed->mode != MODE_NO)
                refit_gate(g, id, listed);
        else if (reloaded && !listed && unit_name_kind(id) == NAME_INSTANCE &&
                 inherits_gate(g, reloaded, id))
                gate_list_add(&g->gates, id, MODE_NO, ""); /* It keeps its template's. */
        else
                gate_if_opted_in(g, id);

        g->any_gate_is_inherited |= gate_list_mode(&g->gates, id) != MODE_NO &&
                (strstr(id, "@.") || strstr(id, "-.") || strstr(id, "-@"));
}

static void leave_ungated(Generator *g, const char *id) {
        if (g->any_gate_is_inherited && inherits_gate(g, &g->gates, id)) {
                write_drop_in(g, g->how.normal_dir, id, g->gates.file_name,
                              "# This unit has not opted in.\n");
                gate_list_add(&g->gates, id, MODE_NO, "");
        } else if (g->how.reloaded) {
                _cleanup_free_ char *path = xformat("%s/%s.d/%s", g->how.normal_dir, id, g->gates.file_name);

                g->changed |= unlink(path) >= 0;
        }
}

/* Our units must see the host as the manager does, whatever service.d does to all other services. */
static void shadow_shared_drop_ins(Generator *g, const char *name) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };

        unit_tree_find(g->how.tree, name, &sources);
        STRV_FOREACH(path, &sources.drop_ins)
                if (!strstr(*path, name))
                        write_drop_in(g, g->how.early_dir, name, path_basename(*path),
                                      "# Meant for other services.\n");
        leave_ungated(g, name);
}

/* After the gates, which matter more where /run is nearly full. A unit's text may hold secrets. */
static void write_load_dir(Generator *g) {
        MAP_FOREACH(copy, &g->copies) {
                _cleanup_(buffer_done) Buffer data = { 0 };

                text_copy_format(copy->value, &data);
                write_load_file(g, copy->key, data.text, data.length, 0600);
        }
        if (g->how.reloaded || g->gates.by_unit.n == 0)
                return;

        _cleanup_free_ char *list = gate_list_format(&g->gates);
        write_load_file(g, LOAD_FILE_RELOADED, "", 0, 0644);
        write_load_file(g, LOAD_FILE_GATES, list, strlen(list), 0644);
}

int generate_gates(const Generation *how, GateList *ret) {
        _cleanup_(generator_done) Generator g = { .how = *how };
        _cleanup_(strv_done) Strv ids = { 0 };

        /* Under two names, a unit would get two gates. */
        g.gates.file_name = how->reloaded && how->reloaded->file_name ?
                xstrdup(how->reloaded->file_name) :
                gate_file_name(how->tree->last_drop_in_name);

        unit_tree_list(how->tree, &ids);
        unit_tree_list_sockets(how->tree, &ids);
        STRV_FOREACH(id, &ids)
                generate_unit(&g, *id);
        STRV_FOREACH(id, &ids)
                if (!map_contains(&g.gates.by_unit, *id))
                        leave_ungated(&g, *id);

        FOREACH_STRING(name, HOOK_PREFIX SERVICE_SUFFIX, FAILURE_PREFIX SERVICE_SUFFIX, PLANNER_UNIT,
                       MONITOR_UNIT)
                shadow_shared_drop_ins(&g, name);
        write_load_dir(&g);

        *ret = TAKE(g.gates);
        return g.error < 0 ? g.error : g.changed;
}
