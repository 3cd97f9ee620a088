/* SPDX-License-Identifier: MIT */

/* test-against-systemd [verify|loaded [SEED [UNITS]]]: our parser and writer against systemd's parser.
 *
 * verify: we reject something in just those lines of which "systemd-analyze verify" complains.
 * loaded: the Sandbox from the text is the one from the running manager. It writes to /run, so it is for
 * guests.
 *
 * Each is done for random units, and then for what we write: systemd must complain of none of that, and load
 * the Sandbox that it was written from. */

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/declaration.h"
#include "generator/lib/model/describe.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/to-text.h"
#include "hook/manager/from-properties.h"
#include "hook/manager/loaded-text.h"
#include "installed-systemd.h"
#include "tap.h"
#include "writer-inputs.h"

#define DIFFERENCES_SHOWN_MAX 40

typedef struct Trial {
        const char *dir;
        uint64_t seed;
        unsigned n_units;
        unsigned version;
        Sandbox *wanted; /* NULL for random units, and otherwise what each unit was written from */
        size_t n_compared, n_notable, n_different;
} Trial;

static char *unit_name(const Trial *t, unsigned i) {
        return xformat("%s-%" PRIu64 "-%u@a-b.service", t->wanted ? "written" : "random", t->seed, i);
}

static char *unit_path(const Trial *t, unsigned i) {
        _cleanup_free_ char *name = unit_name(t, i);

        return path_join(t->dir, name);
}

static void show_difference(Trial *t, const Declaration *declaration, const char *ours, const char *theirs) {
        if (t->n_different++ >= DIFFERENCES_SHOWN_MAX)
                return;

        FOREACH_ASSIGNMENT(a, declaration)
                printf("#   %s=%s\n", a->line->key, a->line->value);
        printf("#     %s: we: %.300s\n#     systemd: %.300s\n", declaration->directive->key, ours, theirs);
}

/* The machine's boot ID, host name and the like. A sample has a real "%" only last or before "z". */
static bool has_open_specifier(const char *text) {
        for (const char *c = text; (c = strchr(c, '%')); c++)
                if (isalpha((unsigned char) c[1]) && c[1] != 'z')
                        return true;
        return false;
}

/* systemd drops these in silence, or complains of what does no harm. */
static bool is_comparable(const Directive *d, const Assignment *a) {
        const char *value = a->line->value;

        if (d->syntax == SYNTAX_CAPABILITIES || d->syntax == SYNTAX_SECURE_BITS ||
            streq(d->key, "MemoryLimit"))
                return false;
        if (d->syntax == SYNTAX_BINDS &&
            (strstr(value, "  ") || strstr(value, ": norbind") || strstr(value, ": rbind")))
                return false;

        /* systemd takes a comment, a comma or any word for a name. We call that a mistake. */
        FOREACH_ARRAY(r, a->value.rejections, a->value.n_rejections)
                if (r->flaw == FLAW_COMMENT || (d->syntax == SYNTAX_FILE_SYSTEMS && r->item[0] != '@'))
                        return false;
        return true;
}

/* The options of an image are passed on as they came, also if they are wrong. */
static bool is_comparable_as_written(const Directive *d, const Assignment *a) {
        return !streq(d->key, "MemoryLimit") && !(d->syntax == SYNTAX_IMAGES && a->value.n_rejections > 0);
}

static void compare_with_verify(Trial *t) {
        _cleanup_free_ char *command = xformat("systemd-analyze verify --man=no %s/*.service 2>&1", t->dir);
        _cleanup_(strv_done) Strv lines = { 0 };
        _cleanup_(map_done) Map complaints = { 0 };

        read_command(command, &lines);
        STRV_FOREACH(line, &lines) {
                char *message = strstr(*line, ": ");

                if (message && !strstr(message, "Accepting user/group")) {
                        *message = '\0';
                        *map_ensure(&complaints, *line) = message + 2;
                }
        }

        for (unsigned i = 0; i < t->n_units; i++) {
                _cleanup_free_ char *name = unit_name(t, i), *path = unit_path(t, i);
                _cleanup_(unit_text_done) UnitText text = { 0 };
                const UnitContext context = { .name = name, .version = t->version };

                (void) unit_text_read(&text, path);
                FOREACH_DIRECTIVE(d) {
                        _cleanup_(declaration_done) Declaration declaration = { 0 };

                        declaration_parse(&text, &context, d, &declaration);
                        FOREACH_ASSIGNMENT(a, &declaration) {
                                _cleanup_free_ char *origin = line_origin(a->line),
                                                    *resolved = specifiers_resolve(&context, a->line->value);
                                const char *complaint = map_get(&complaints, origin);

                                if ((t->wanted ?
                                             !is_comparable_as_written(d, a) :
                                             !is_comparable(d, a) || has_open_specifier(resolved ?: "")) ||
                                    (complaint && strstr(complaint, "disabled at compile time")))
                                        continue;

                                t->n_compared++;
                                t->n_notable += !!complaint;
                                if ((!t->wanted && a->value.n_rejections > 0) != !!complaint)
                                        show_difference(t,
                                                        &(Declaration){ .directive = d,
                                                                        .assignments = a,
                                                                        .n_assignments = 1 },
                                                        complaint ? "accept" : "reject",
                                                        complaint ?: "accepts");
                        }
                }
        }
}

/* After a bad field, systemd reads the next one as a bind of its own. The line is a FAIL either way. */
static bool value_is_comparable(const Declaration *declaration) {
        const Directive *d = declaration->directive;

        FOREACH_ASSIGNMENT(a, declaration)
                if (a->value.n_rejections > 0 &&
                    (d->syntax == SYNTAX_BINDS || d->syntax == SYNTAX_FILE_SYSTEMS))
                        return false;
        return !startswith(d->key, "BPFDelegate");
}

static void compare_directories(Trial *t, const Sandbox *wanted, const Sandbox *loaded) {
        _cleanup_free_ char *ours = strv_join(&wanted->directories, "\n#     "),
                            *theirs = strv_join(&loaded->directories, "\n#     ");

        if (!streq(ours, theirs) && t->n_different++ < DIFFERENCES_SHOWN_MAX)
                printf("#   directories: we: %s\n#   systemd: %s\n", ours, theirs);
}

static bool has_hostile_paths(const Trial *t, unsigned i) {
        return t->wanted && i % 3 == 2;
}

/* A "%" in a hostile path must come back as it is. One from a unit's text is a specifier. */
static void compare_loaded_unit(Trial *t, unsigned i, const LoadedUnit *unit) {
        const Sandbox *wanted = t->wanted ? t->wanted + i : NULL;
        const UnitContext context = { .name = unit->id, .version = unit->version, .loaded = &unit->facts };
        _cleanup_(sandbox_done) Sandbox written = { 0 }, loaded = { 0 };

        sandbox_from_text(&unit->text, &context, &written);
        sandbox_init(&loaded, SCOPE_SYSTEM, unit->version);
        sandbox_from_properties(unit, &written, &loaded);
        if (wanted)
                compare_directories(t, wanted, &loaded);

        FOREACH_DIRECTIVE(d) {
                _cleanup_free_ char *ours = setting_describe(d, sandbox_get(wanted ?: &written, d)),
                                    *theirs = setting_describe(d, sandbox_get(&loaded, d));
                _cleanup_(declaration_done) Declaration declaration = { 0 };

                declaration_parse(&unit->text, &context, d, &declaration);
                if (!value_is_comparable(&declaration) ||
                    (!has_hostile_paths(t, i) && has_open_specifier(ours)) ||
                    (d->syntax == SYNTAX_FILE_SYSTEMS && unit->facts.lacks_bpf_framework))
                        continue;

                t->n_compared += declaration.n_assignments > 0;
                t->n_notable += declaration.n_assignments > 0 && sandbox_get(&loaded, d)->on;
                if (!streq(ours, theirs))
                        show_difference(t, &declaration, ours, theirs);
        }
}

static void compare_with_manager(Trial *t) {
        _cleanup_(sd_bus_flush_close_unrefp) sd_bus *bus = NULL;

        if (manager_connect(SCOPE_SYSTEM, &bus) < 0)
                return;

        for (unsigned i = 0; i < t->n_units; i++) {
                _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
                _cleanup_free_ char *name = unit_name(t, i);

                if (loaded_unit_fetch(bus, SCOPE_SYSTEM, name, &unit) < 0 || unit.text.n_lines == 0) {
                        printf("#   %s was not loaded\n", name);
                        t->n_different++;
                } else
                        compare_loaded_unit(t, i, &unit);
        }
}

static void parse_unit(const Trial *t, unsigned i, const char *data, Sandbox *ret) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_free_ char *name = unit_name(t, i);

        unit_text_parse(&text, "", data, strlen(data));
        sandbox_from_text(&text, &(UnitContext){ .name = name, .version = t->version }, ret);
}

/* In turn: a random Sandbox, the way from one to another, and hostile paths. */
static char *written_unit(const Trial *t, unsigned i, uint64_t *seed) {
        _cleanup_free_ char *first = random_unit(seed), *second = unrelated_unit(seed, first), *text = NULL,
                            *difference = NULL, *why = NULL;
        _cleanup_(sandbox_done) Sandbox before = { 0 };
        Sandbox *wanted = t->wanted + i;

        parse_unit(t, i, first, &before);
        if (has_hostile_paths(t, i))
                hostile_sandbox(seed, t->version, wanted);
        else
                parse_unit(t, i, second, wanted);

        if (sandbox_to_text(i % 3 == 1 ? &before : wanted, &text, &why) < 0 ||
            (i % 3 == 1 && sandbox_difference_to_text(&before, wanted, &difference, &why) < 0)) {
                printf("#   %s\n", why);
                return NULL;
        }
        return xformat("[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/true\n%s%s", text,
                       difference ?: "");
}

static void run_trial(Trial *t, bool loaded) {
        uint64_t state = t->seed;

        for (unsigned i = 0; i < t->n_units; i++) {
                _cleanup_free_ char *path = unit_path(t, i),
                                    *text = t->wanted ? written_unit(t, i, &state) : random_unit(&state);

                if (!text || write_file(path, text) < 0)
                        ok(false, "the units can be written");
        }

        (loaded ? compare_with_manager : compare_with_verify)(t);

        for (unsigned i = 0; i < t->n_units; i++) {
                _cleanup_free_ char *path = unit_path(t, i);

                (void) unlink(path);
        }

        printf("# systemd %u, seed %" PRIu64 ": %zu compared, %zu of them %s, %zu different\n", t->version,
               t->seed, t->n_compared, t->n_notable, loaded ? "on" : "rejected", t->n_different);
}

int main(int argc, char **argv) {
        char temporary[] = "/tmp/random-units-XXXXXX";
        bool loaded = argc > 1 && streq(argv[1], "loaded");
        Trial t = { .dir = loaded ? "/run/systemd/system" : mkdtemp(temporary),
                    .seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1,
                    .n_units = argc > 3 ? (unsigned) strtoul(argv[3], NULL, 10) : 150,
                    .version = installed_version() };
        Trial written = t;

        if (!t.dir || t.version == 0)
                return !ok(false, "systemd is installed");

        run_trial(&t, loaded);
        ok(t.n_notable > t.n_compared / 10 && t.n_notable < t.n_compared * 9 / 10,
           "the random lines are both good and bad");
        ok(t.n_different == 0,
           loaded ? "the text gives the values that the manager loads" :
                    "we reject the lines that systemd rejects");

        written.n_units = (t.n_units + 1) / 2;
        written.wanted = xcalloc(written.n_units, sizeof(Sandbox));
        run_trial(&written, loaded);
        ok(written.n_compared > 0 && written.n_different == 0,
           loaded ? "the manager loads the Sandbox that a text was written from" :
                    "systemd takes each line that we write");

        FOREACH_ARRAY(s, written.wanted, written.n_units)
                sandbox_done(s);
        free(written.wanted);
        if (!loaded)
                (void) rmdir(t.dir);
        return 0;
}
