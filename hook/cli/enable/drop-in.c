/* SPDX-License-Identifier: MIT */

/* Writes and removes the opt-in drop-in, and reads a unit without it. */

#include <sys/stat.h>
#include <unistd.h>

#include "drop-in.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/unit-name.h"

char *drop_in_path(const Subject *subject) {
        _cleanup_free_ char *config = xdg_home_dir("XDG_CONFIG_HOME", ".config");

        if (subject->scope == SCOPE_SYSTEM)
                return xformat("/etc/systemd/system/%s.d/" DROP_IN_NAME, subject->id);
        return xformat("%s/systemd/user/%s.d/" DROP_IN_NAME, config, subject->id);
}

char *drop_in_text(const Subject *subject, Mode mode, const Strv *pin) {
        Buffer b = { 0 };

        buffer_addf(&b,
                    "# Written by " PROGRAM_NAME
                    ", which may replace or remove this file.\n[%s]\n" KEY_OPT_IN "=%s\n",
                    unit_text_section(&subject->text), mode_to_string(mode));
        STRV_FOREACH(value, pin)
                buffer_addf(&b, KEY_REQUIRE "=%s\n", *value);
        return buffer_finish(&b);
}

bool drop_in_holds(const char *path, const char *text) {
        _cleanup_(buffer_done) Buffer held = { 0 };

        return read_file(path, &held) >= 0 && streq(held.text ?: "", text);
}

int drop_in_write(const char *path, const char *text) {
        for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
                _cleanup_free_ char *dir = xstrndup(path, (size_t) (slash - path));

                (void) mkdir(dir, 0755);
        }
        return write_file(path, text);
}

int drop_in_remove(const char *path) {
        _cleanup_free_ char *dir = xstrdup(path);

        int r = RET_NERRNO(unlink(path));
        if (r >= 0 && path_to_parent(dir))
                (void) rmdir(dir);
        return r;
}

bool line_follows_drop_in(const Subject *subject, const Line *line) {
        return !streq(line->path, subject->fragment ?: "") &&
                strcmp(path_basename(line->path), DROP_IN_NAME) > 0;
}

static bool is_same_file(const char *a, const char *b) {
        _cleanup_free_ char *resolved_a = path_resolve("", a), *resolved_b = path_resolve("", b);

        return streq(resolved_a, resolved_b);
}

/* It may hide another of its name, such as the template's. */
static char *find_hidden(const UnitTree *tree, const char *id, const char *ours) {
        _cleanup_(strv_done) Strv names = { 0 }, variants = { 0 };

        unit_tree_names(tree, id, &names);
        STRV_FOREACH(name, &names)
                service_name_variants(*name, &variants);
        strv_add(&variants, unit_name_type(id));

        STRV_FOREACH(variant, &variants)
                STRV_FOREACH(dir, &tree->dirs) {
                        _cleanup_free_ char *path = xformat("%s/%s.d/" DROP_IN_NAME, *dir, *variant);

                        if (access(path, F_OK) >= 0 && !is_same_file(path, ours))
                                return TAKE(path);
                }
        return NULL;
}

void unit_text_without_drop_in(const UnitTree *tree, const Subject *subject, UnitText *ret) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_free_ char *ours = drop_in_path(subject);

        unit_tree_find(tree, subject->id, &sources);
        STRV_FOREACH(path, &sources.drop_ins)
                if (is_same_file(*path, ours))
                        replace_string(path, find_hidden(tree, subject->id, ours) ?: xstrdup("/dev/null"));
        unit_tree_read(tree, &sources, ret);
}
