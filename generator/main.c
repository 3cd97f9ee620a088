/* SPDX-License-Identifier: MIT */

/* The generator: finds the services and sockets that opted in, and writes each one its gate. */

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generate.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/gate/kernel-command-line.h"
#include "generator/lib/unit/unit-name.h"

/* journald may not run yet, and the manager is waiting for us. */
static void log_to_kmsg(int priority, const char *text) {
        _cleanup_close_ int fd = open("/dev/kmsg", O_WRONLY | O_CLOEXEC | O_NOCTTY);

        if (dprintf(fd, "<%d>" PROGRAM_NAME "-generator[%d]: %.900s\n", LOG_DAEMON | priority, getpid(),
                    text) < 0)
                fprintf(stderr, "%s\n", text);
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
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };
        _cleanup_(gate_list_done) GateList gates = { 0 };
        Generation g = { .tree = &tree };

        if (!listing && ((argc != 2 && argc != 4) || argv[1][0] == '-'))
                return log_error_errno(
                        EINVAL, "Usage: %s NORMAL-DIR [EARLY-DIR LATE-DIR] | --list-files UNIT...", argv[0]);

        g.scope = scope && streq(scope, "user") ? SCOPE_USER : SCOPE_SYSTEM;
        if (scope && g.scope == SCOPE_SYSTEM && isempty(root))
                log_set_target(log_to_kmsg);

        g.mode_limit = kernel_command_line_mode(root);
        if (g.mode_limit == MODE_NO && !listing)
                return 0;

        scope_search_path(g.scope, &search_path);
        unit_tree_scan(&tree, root, &search_path, TREE_WITHOUT_GENERATED);
        if (listing)
                return list_files(&tree, argv + 2);

        g.normal_dir = argv[1];
        g.early_dir = argv[argc == 4 ? 2 : 1];
        return generate_gates(&g, &gates);
}

int main(int argc, char **argv) {
        umask(0022);
        return run(argc, argv) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
