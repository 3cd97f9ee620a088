/* SPDX-License-Identifier: MIT */

/* Finds the programs: those of the unit, those that it ran, and those that its packages bring. */

#include <fnmatch.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/commands.h"
#include "sources.h"

static bool is_shared_object(const char *path) {
        return endswith(path, ".so") || strstr(path_basename(path), ".so.");
}

/* A plug-in lies in a directory of its program's, and a library where the linker looks. */
static Role role_of_shared_object(const char *path) {
        FOREACH_STRING(pattern, "/usr/lib*/*", "/usr/lib/*-linux-*/*", "/usr/lib/*-linux-*/gconv/*",
                       "/usr/lib/*-linux-*/security/*", "/usr/local/lib*/*")
                if (fnmatch(pattern, path, FNM_PATHNAME) == 0)
                        return ROLE_LIBRARY;
        return ROLE_PLUG_IN;
}

/* The program of a script is its interpreter. */
static void add_command(Profile *p, const char *word, Role role) {
        _cleanup_(buffer_done) Buffer script = { 0 };
        _cleanup_(strv_done) Strv words = { 0 };
        struct stat st;

        FOREACH_STRING(dir, "", "/usr/local/sbin/", "/usr/local/bin/", "/usr/sbin/", "/usr/bin/") {
                _cleanup_free_ char *path = xformat("%s%s", dir, word),
                                    *on_host = xformat("%s%s", p->root, path);

                if ((word[0] == '/') != isempty(dir) || !profile_stat(p, path, &st))
                        continue;

                profile_add_path(p, PATH_EXECUTE, path, /* is_folded= */ false);
                if (profile_add_program(p, path, role) || read_file(on_host, &script) < 0 ||
                    !startswith(script.text, "#!"))
                        return;

                *strchrnul(script.text, '\n') = '\0';
                strv_split(&words, script.text + strlen("#!"), WHITESPACE);
                if (strv_get(&words, 0)[0] == '/')
                        (void) profile_add_program(p, *words.items, role);
                return;
        }
}

static void add_commands(Profile *p, Role role_of_start) {
        FOREACH_STRING(key, EXEC_KEYS) {
                _cleanup_(commands_done) Commands commands = { 0 };

                commands_parse(p->text, key, &commands);
                FOREACH_COMMAND(command, &commands)
                if (!(command->prefix & PREFIX_PLUS))
                        add_command(p, strv_get(&command->words, 0),
                                    streq(key, "ExecStart") ? role_of_start : ROLE_HELPER);
        }
}

/* Its plug-ins, and the programs that a main one has the path of. */
static void add_from_packages(Profile *p) {
        _cleanup_(strv_done) Strv sources = { 0 }, executables = { 0 };
        struct stat st;

        FOREACH_PROGRAM(program, p)
                if (program->role == ROLE_MAIN)
                        strv_add(&sources, program->path);

        const size_t n_main = sources.n;
        if (p->unit.fragment)
                strv_add(&sources, p->unit.fragment);
        packages_find(p->root, &sources, &p->packages);

        STRV_FOREACH(path, &p->packages.files)
                if (is_shared_object(*path))
                        (void) profile_add_program(p, *path, ROLE_PLUG_IN);
                else if (profile_stat(p, *path, &st) && S_ISREG(st.st_mode) && st.st_mode & S_IXUSR)
                        strv_add(&executables, *path);

        FOREACH_ARRAY(main_program, sources.items, n_main) {
                _cleanup_free_ char *on_host = xformat("%s%s", p->root, *main_program);
                _cleanup_(strv_done) Strv mentioned = { 0 };

                STRV_FOREACH(path, &executables)
                        strv_add(&mentioned, *path);
                file_filter_mentioned(on_host, &mentioned);
                STRV_FOREACH(path, &mentioned)
                        (void) profile_add_program(p, *path, ROLE_HELPER);
        }
}

static int compare_programs(const void *first, const void *second) {
        const Program *a = first, *b = second;

        return CMP(b->role, a->role) ?: strcmp(a->path, b->path);
}

void profile_add_files(Profile *p) {
        /* Of a service that is not running, any program may be the one that does the work. */
        const Role role = p->n_programs > 0 ? ROLE_HELPER : ROLE_MAIN;
        _cleanup_free_ char *pid_file = specifiers_resolve(&p->unit, unit_text_value(p->text, "PIDFile"));

        add_commands(p, role);
        FOREACH_USED_PATH(used, p, PATH_EXECUTE)
                if (!used->is_folded)
                        (void) profile_add_program(
                                p, used->path,
                                is_shared_object(used->path) ? role_of_shared_object(used->path) : role);
        add_from_packages(p);
        array_sort(p->programs, p->n_programs, sizeof(Program), compare_programs);

        if (!isempty(pid_file)) {
                _cleanup_free_ char *path =
                        pid_file[0] == '/' ? path_simplify(pid_file) : path_join("/run", pid_file);

                profile_add_path(p, PATH_CREATE, path, /* is_folded= */ false);
        }
}
