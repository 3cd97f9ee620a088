/* SPDX-License-Identifier: MIT */

/* Finds which version of a unit's files the manager has loaded, by comparing each with its properties. */

#include <unistd.h>

#include "from-properties.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/describe.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/text-copy.h"
#include "generator/lib/unit/unit-name.h"
#include "generator/lib/unit/unit-tree.h"
#include "loaded-text.h"

#define NAP_USEC 20000
#define NAPS_MAX 250
#define QUERIES_MAX 3

/* A unit's files in the manager's order, without the gate, and what they hold now. */
typedef struct Files {
        Strv paths;
        TextCopy now;
} Files;

static void files_done(Files *files) {
        strv_done(&files->paths);
        text_copy_done(&files->now);
}

static void files_add(Files *files, const char *path) {
        if (!isempty(path) && !path_is_gate(path)) {
                strv_add(&files->paths, path);
                text_copy_add(&files->now, path);
        }
}

static void files_read(const LoadedUnit *unit, Files *ret) {
        files_add(ret, unit->fragment);
        STRV_FOREACH(path, &unit->state.drop_ins)
                files_add(ret, *path);
}

/* Makes one version of the files the unit's text. Returns how many of them it lacks. */
static size_t take_text(LoadedUnit *unit, const Files *files, const TextCopy *version) {
        size_t n_missing = 0;

        unit_text_done(&unit->text);
        unit->text.is_socket = endswith(unit->id, SOCKET_SUFFIX);

        STRV_FOREACH(path, &files->paths) {
                if (path_is_generated(*path) || path_is_set_property(*path)) {
                        if (access(*path, F_OK) >= 0)
                                (void) unit_text_read(&unit->text, *path);
                        continue;
                }

                const CopiedFile *file = text_copy_find(version, *path);
                if (!file || file->error == -ENOENT)
                        n_missing++;
                else
                        copied_file_parse(file, *path, &unit->text);
        }
        return n_missing;
}

static bool setting_agrees(const Directive *d, const Setting *written, const Setting *loaded) {
        if (loaded->unknown)
                return true;

        /* The manager knows best what a share or a specifier comes to. */
        FOREACH_ARRAY(source, written->sources, written->n_sources)
                if (strchr(source->value, '%'))
                        return written->on == loaded->on;

        _cleanup_free_ char *ours = setting_describe(d, written), *theirs = setting_describe(d, loaded);
        return streq(ours, theirs);
}

/* How far one version of the files is from what the manager has. It is the unit's text afterwards. */
static size_t try_text(LoadedUnit *unit, const Files *files, const TextCopy *version) {
        _cleanup_(sandbox_done) Sandbox written = { 0 }, loaded = { 0 };
        const UnitContext context = loaded_unit_context(unit);
        size_t distance = take_text(unit, files, version) * _DIRECTIVE_MAX;

        sandbox_from_text(&unit->text, &context, &written);
        sandbox_init(&loaded, unit->scope, unit->version);
        sandbox_from_properties(unit, &written, &loaded);

        FOREACH_DIRECTIVE(d)
                distance += !unit_text_has_set_property(&unit->text, d->key) &&
                        !setting_agrees(d, sandbox_get(&written, d), sandbox_get(&loaded, d));
        return distance;
}

static void note_edits(LoadedUnit *unit, const TextCopy *now, const TextCopy *before) {
        FOREACH_ELEMENT(version, ((const TextCopy *[]){ now, before }))
                FOREACH_COPIED_FILE(file, *version) {
                        const CopiedFile *a = text_copy_find(now, file->path),
                                         *b = text_copy_find(before, file->path);

                        if (!a || !b || !copied_file_equal(a, b))
                                strv_add_unique(&unit->unloaded, (a ?: b)->path);
                }
}

/* The manager cannot know of a drop-in that came after it had loaded the unit. */
static void note_new_drop_ins(LoadedUnit *unit, const Files *files) {
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(strv_done) Strv search_path = { 0 };

        scope_search_path(unit->scope, &search_path);
        unit_tree_scan(&tree, "", &search_path, TREE_WITHOUT_GENERATED);
        unit_tree_find(&tree, unit->id, &sources);
        STRV_FOREACH(path, &sources.drop_ins)
                if (!path_is_set_property(*path) && !text_copy_find(&files->now, *path))
                        strv_add_unique(&unit->unloaded, *path);
}

static bool is_own_copied_line(const Line *line) {
        return line_is_ours(line) && !path_is_generated(line->path);
}

static uint64_t hash_own_lines(const UnitText *text) {
        uint64_t hash = HASH_INIT;

        FOREACH_LINE(line, text)
                if (is_own_copied_line(line))
                        hash = hash_string(hash_string(hash, line->key), line->value);
        return hash;
}

/* Returns whether they differ from those that the text had. */
static bool take_own_lines(LoadedUnit *unit, const TextCopy *copy) {
        UnitText text = { .is_socket = unit->text.is_socket };
        uint64_t before = hash_own_lines(&unit->text);

        FOREACH_COPIED_FILE(file, copy)
        copied_file_parse(file, file->path, &text);
        unit_text_replace_lines(&unit->text, &text, is_own_copied_line);
        return hash_own_lines(&unit->text) != before;
}

static void save_text(const char *path, const TextCopy *version) {
        _cleanup_(buffer_done) Buffer data = { 0 };

        text_copy_format(version, &data);
        (void) replace_file(path, data.text, data.length, 0600);
}

/* Files that were judged are saved too. The manager may keep them loaded past the next edit. */
static void choose_text(LoadedUnit *unit, const Files *files, const TextCopy *copy, const char *copy_path) {
        _cleanup_free_ char *judged_path = xformat("%s.judged", copy_path);
        _cleanup_(text_copy_done) TextCopy judged = { 0 };
        const TextCopy *best = &files->now;

        bool any_was_judged = text_copy_read(judged_path, &judged) >= 0;
        if (!any_was_judged && text_copy_equal(best, copy)) {
                (void) take_text(unit, files, best);
                return;
        }

        size_t least = try_text(unit, files, best);
        FOREACH_ELEMENT(version, ((const TextCopy *[]){ any_was_judged ? &judged : NULL, copy })) {
                size_t distance = *version && least > 0 ? try_text(unit, files, *version) : least;

                if (distance < least) {
                        least = distance;
                        best = *version;
                }
        }

        (void) take_text(unit, files, best);
        if (best != &files->now)
                note_edits(unit, &files->now, best);
        else if (!text_copy_equal(best, &judged))
                save_text(judged_path, best);

        if (take_own_lines(unit, copy) || (best == &files->now && unit->needs_reload))
                note_edits(unit, &files->now, copy);
}

/* For a unit without a gate, and where /run had no room for a copy. */
static void take_files(LoadedUnit *unit, const Files *files) {
        size_t n_missing = take_text(unit, files, &files->now);

        unit->is_outdated = n_missing > 0 || (unit->needs_reload && try_text(unit, files, &files->now) > 0);
        if (unit->is_outdated)
                strv_add(&unit->unloaded, unit->id);
}

/* False if the generators' output is not all there, as during a reload. */
static bool read_text(LoadedUnit *unit) {
        _cleanup_(files_done) Files files = { 0 };
        _cleanup_(text_copy_done) TextCopy copy = { 0 };
        _cleanup_free_ char *copy_path = NULL;
        const char *gate = unit_state_gate(&unit->state);

        gate_file_done(&unit->gate);
        strv_done(&unit->unloaded);
        unit->is_outdated = false;

        bool complete = isempty(gate) || gate_file_read(gate, &unit->gate) != -ENOENT;
        if (unit->gate.stamp) {
                const LoadedCommand *probe = unit_state_probe(&unit->state);
                _cleanup_free_ char *dir = scope_runtime_path(unit->scope, LOAD_DIR);

                copy_path = path_join(dir, probe ? probe->stamp : unit->gate.stamp);
        }

        files_read(unit, &files);
        if (copy_path && text_copy_read(copy_path, &copy) >= 0)
                choose_text(unit, &files, &copy, copy_path);
        else {
                take_files(unit, &files);
                complete = complete && !copy_path;
        }
        if (unit->needs_reload)
                note_new_drop_ins(unit, &files);

        STRV_FOREACH(path, &files.paths)
                if (path_is_generated(*path) && !strv_contains(&unit->text.strings, *path))
                        return isempty(gate);
        return complete;
}

/* The manager answers only between two reloads, and in a loop the next one removes the files at once. So it
 * is the files that are waited for. Only if they do not come back has the unit changed. */
static bool await_text(LoadedUnit *unit) {
        _cleanup_free_ char *list = scope_runtime_path(unit->scope, LOAD_DIR "/" LOAD_FILE_GATES);

        if (read_text(unit))
                return true;

        for (unsigned naps = 0; naps < NAPS_MAX && access(list, F_OK) < 0; naps++)
                (void) usleep(NAP_USEC);
        return read_text(unit);
}

int loaded_unit_fetch(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret) {
        for (unsigned n = 1;; n++) {
                _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };

                int r = loaded_unit_fetch_properties(bus, scope, id, &unit);
                if (r < 0)
                        return r;

                if (await_text(&unit) || n == QUERIES_MAX) {
                        *ret = TAKE(unit);
                        return 0;
                }
        }
}
