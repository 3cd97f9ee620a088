/* SPDX-License-Identifier: MIT */

/* The generator: finds the services and sockets that opted in, and writes each one its gate. */

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/basic/fileio.h"
#include "generator/basic/log.h"
#include "generator/basic/path.h"
#include "generator/gate/gate.h"
#include "generator/gate/layout.h"
#include "generator/gate/rescue.h"
#include "generator/gate/reserve.h"
#include "generator/gate/schedule.h"
#include "generator/unit/unit-name.h"
#include "generator/unit/unit-tree.h"

typedef struct Generator {
        const char *normal_dir;
        const char *early_dir;
        Scope scope;
        Mode mode_limit;
        UnitTree tree;
        char *gate_file_name;
        uint64_t hook_stamp;
        Map mentions; /* drop-in path → whether it mentions our settings, since many units share some */
        Map gated;
        Map slices;
        Strv kept, enforced;
        bool any_gate_is_inherited;
        int error; /* One unit's trouble must not cost another its gate, so the run goes on. */
} Generator;

static void generator_done(Generator *g) {
        unit_tree_done(&g->tree);
        free(g->gate_file_name);
        map_done(&g->mentions);
        map_done(&g->gated);
        slice_cache_done(&g->slices);
        strv_done(&g->kept);
        strv_done(&g->enforced);
}

/* journald may not run yet, and the manager is waiting for us. */
static void log_to_kmsg(int priority, const char *text) {
        _cleanup_close_ int fd = open("/dev/kmsg", O_WRONLY | O_CLOEXEC | O_NOCTTY);

        if (dprintf(fd, "<%d>" PROGRAM_NAME "-generator[%d]: %.900s\n", LOG_DAEMON | priority, getpid(),
                    text) < 0)
                fprintf(stderr, "%s\n", text);
}

static void write_output(Generator *g, const char *path, const char *text) {
        int r = write_file_with_reserve(g->scope, path, text);
        if (r < 0)
                g->error = log_error_errno(r, "Cannot write %s: %m", path);
}

static void write_drop_in(Generator *g, const char *dir, const char *name, const char *file_name,
                          const char *text) {
        _cleanup_free_ char *path = xformat("%s/%s.d/%s", dir, name, file_name);

        write_output(g, path, text);
}

static bool file_mentions_opt_in(const Generator *g, const char *path) {
        _cleanup_free_ char *followed = unit_tree_follow(&g->tree, path);
        _cleanup_(buffer_done) Buffer data = { 0 };

        int r = read_file(followed, &data);
        if (r < 0 && r != -ENOENT)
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

/* If the hook is masked or overridden, the plan that it left earlier must not pass for a fresh one. */
static uint64_t stamp_hook(const Generator *g, const char *instance) {
        _cleanup_free_ char *name = xformat(HOOK_PREFIX "%s" SERVICE_SUFFIX, instance);
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(unit_text_done) UnitText text = { 0 };

        if (!isempty(instance) && !map_contains(&g->tree.entries, name) &&
            !map_contains(&g->tree.drop_ins, name))
                return g->hook_stamp;

        unit_tree_find(&g->tree, name, &sources);
        unit_tree_read(&g->tree, &sources, &text);
        return gate_stamp(HASH_INIT, &text);
}

/* No directory can be named after the very longest units. The drop-ins of an alias reach them all the same.
 */
static char *name_for_drop_in(Generator *g, const char *id, const char *hash) {
        if (strlen(id) + strlen(".d") <= UNIT_NAME_MAX)
                return xstrdup(id);

        char *alias = xformat("sandboxcheck%s%s", hash, strchr(id, '@') ?: strrchr(id, '.'));
        _cleanup_free_ char *path = path_join(g->normal_dir, alias);

        if (symlink(id, path) < 0)
                g->error = log_error_errno(errno, "Cannot gate %s, whose name is too long: %m", id);
        return alias;
}

static void generate_unit(Generator *g, const char *id) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(unit_text_done) UnitText text = { 0 };
        OptIn opt_in = { 0 };

        unit_tree_find(&g->tree, id, &sources);
        if (!unit_mentions_opt_in(g, &sources) || unit_tree_is_masked(&g->tree, &sources))
                return;

        unit_tree_read(&g->tree, &sources, &text);
        opt_in_parse(&text, &opt_in);

        FOREACH_LINE(line, &text) {
                const char *mistake = opt_in_line_mistake(line);

                if (mistake)
                        log_warning("%s:%u: This line has no effect: %s.", line->path, line->number,
                                    mistake);
        }

        if (opt_in.overridden && opt_in.mode == MODE_NO) {
                _cleanup_free_ char *what = opt_in_describe_override(&opt_in);

                log_warning("%s:%u: %s: %s.", opt_in.line->path, opt_in.line->number, id, what);
        }

        Mode mode = MIN(opt_in.mode, g->mode_limit);
        if (mode == MODE_NO)
                return;

        _cleanup_free_ char *instance = gate_hook_instance(id), *name = name_for_drop_in(g, id, instance);
        const UnitContext unit = { .name = id, .fragment = sources.fragment, .scope = g->scope };
        const Limits limits = limits_of_unit(&g->tree, &unit, &text, &g->slices);
        _cleanup_free_ char *gate = gate_format(&(Gate){
                .id = id,
                .text = &text,
                .scope = g->scope,
                .mode = mode,
                .stamp = gate_stamp(hash_string(stamp_hook(g, instance), id), &text),
                .obstacle = obstacle_find(&text, &unit, &limits),
        });

        write_drop_in(g, g->normal_dir, name, g->gate_file_name, gate);
        (void) map_add_key(&g->gated, id);
        if (sources.fragment && schedule_keeps_loaded(id, &text))
                strv_add(&g->kept, id);
        if (mode == MODE_YES && !text.has_fifo)
                strv_add(&g->enforced, id);
        g->any_gate_is_inherited |= strstr(id, "@.") || strstr(id, "-.") || strstr(id, "-@");
}

/* A template's gate reaches all its instances, and that of "a-.service" every "a-*.service", under whichever
 * of their names. */
static void shadow_inherited_gate(Generator *g, const char *id) {
        _cleanup_(strv_done) Strv names = { 0 }, variants = { 0 };

        unit_tree_names(&g->tree, id, &names);
        STRV_FOREACH(name, &names)
                service_name_variants(*name, &variants);

        STRV_FOREACH(variant, &variants)
                if (map_contains(&g->gated, *variant)) {
                        write_drop_in(g, g->normal_dir, id, g->gate_file_name,
                                      "# This unit has not opted in.\n");
                        return;
                }
}

/* The hook must see the host as the manager does, whatever service.d does to all other services. */
static void shadow_shared_drop_ins(Generator *g, const char *template) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };

        unit_tree_find(&g->tree, template, &sources);
        STRV_FOREACH(path, &sources.drop_ins)
                if (!strstr(*path, template))
                        write_drop_in(g, g->early_dir, template, path_basename(*path),
                                      "# Meant for other services.\n");
        shadow_inherited_gate(g, template);
}

static void write_schedule(Generator *g) {
        _cleanup_free_ char *kept = schedule_format_kept(&g->kept),
                            *conditions = schedule_format_conditions(g->scope),
                            *enforced = strv_join(&g->enforced, "\n"),
                            *enforced_path = path_join(g->normal_dir, LOAD_DIR_NAME "/" LOAD_FILE_ENFORCED),
                            *reloaded_path = path_join(g->normal_dir, LOAD_DIR_NAME "/" LOAD_FILE_RELOADED);

        write_drop_in(g, g->normal_dir, WATCHER_UNIT, "keep-loaded.conf", kept);
        write_drop_in(g, g->normal_dir, HOOK_PREFIX SERVICE_SUFFIX, "skip.conf", conditions);
        if (g->enforced.n > 0)
                write_output(g, enforced_path, enforced);
        write_output(g, reloaded_path, "");
}

static void generate(Generator *g) {
        _cleanup_(strv_done) Strv ids = { 0 };

        g->gate_file_name = gate_file_name(g->tree.last_drop_in_name);
        g->hook_stamp = stamp_hook(g, "");

        unit_tree_list(&g->tree, &ids);
        unit_tree_list_sockets(&g->tree, &ids);
        STRV_FOREACH(id, &ids)
                if (!unit_is_ours(*id))
                        generate_unit(g, *id);
        if (g->gated.n == 0)
                return;

        STRV_FOREACH(id, &ids)
                if (g->any_gate_is_inherited && !map_contains(&g->gated, *id))
                        shadow_inherited_gate(g, *id);

        FOREACH_STRING(name, HOOK_PREFIX SERVICE_SUFFIX, DISCARD_PREFIX SERVICE_SUFFIX,
                       FAILURE_PREFIX SERVICE_SUFFIX, PLANNER_UNIT, FORECAST_UNIT)
                shadow_shared_drop_ins(g, name);
        write_schedule(g);
}

static void print_resolved(const UnitTree *tree, const char *path) {
        _cleanup_free_ char *resolved = path_resolve(tree->root, path + strlen(tree->root));

        printf(" %s", resolved);
}

static int list_files(const UnitTree *tree, char **names) {
        for (; *names; names++) {
                _cleanup_(unit_sources_done) UnitSources sources = { 0 };

                if (service_name_kind(*names) == NAME_INVALID)
                        return log_error_errno(EINVAL, "%s is not the name of a service.", *names);

                unit_tree_find(tree, *names, &sources);
                fputs(*names, stdout);
                if (sources.fragment)
                        print_resolved(tree, sources.fragment);
                STRV_FOREACH(path, &sources.drop_ins)
                        print_resolved(tree, *path);
                putchar('\n');
        }
        return 0;
}

static int run(int argc, char **argv) {
        const char *root = getenv("SYSTEMD_SANDBOX_CHECK_ROOT") ?: "", *scope = getenv("SYSTEMD_SCOPE");
        bool listing = argc > 1 && streq(argv[1], "--list-files");
        _cleanup_(strv_done) Strv search_path = { 0 };
        _cleanup_(generator_done) Generator g = { 0 };

        if (!listing && ((argc != 2 && argc != 4) || argv[1][0] == '-'))
                return log_error_errno(
                        EINVAL, "Usage: %s NORMAL-DIR [EARLY-DIR LATE-DIR] | --list-files UNIT...", argv[0]);

        /* Managers before 251 do not set the variable. */
        bool user = scope ? streq(scope, "user") : strstr(argv[0], "/user-generators/") != NULL;
        g.scope = user ? SCOPE_USER : SCOPE_SYSTEM;
        if (scope && !user && isempty(root))
                log_set_target(log_to_kmsg);

        g.mode_limit = kernel_command_line_mode(root);
        if (g.mode_limit == MODE_NO && !listing)
                return 0;

        scope_search_path(g.scope, &search_path);
        unit_tree_scan(&g.tree, root, &search_path, TREE_WITHOUT_GENERATED);
        if (listing)
                return list_files(&g.tree, argv + 2);

        g.normal_dir = argv[1];
        g.early_dir = argv[argc == 4 ? 2 : 1];
        generate(&g);
        return g.error;
}

int main(int argc, char **argv) {
        umask(0022);
        return run(argc, argv) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
