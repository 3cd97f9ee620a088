/* SPDX-License-Identifier: MIT */

/* Gathers the facts from the host. It changes nothing, and the service does not notice. */

#include <fcntl.h>
#include <fnmatch.h>
#include <grp.h>
#include <pwd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/commands.h"
#include "hook/process/members.h"
#include "profile.h"

#define EXEC_KEYS                                                                                \
        "ExecCondition", "ExecStartPre", "ExecStart", "ExecStartPost", "ExecReload", "ExecStop", \
                "ExecStopPost"

static void look_up_ids(Profile *p) {
        const Sandbox *s = &p->sandbox;
        const char *name = s->user.on ? s->user.word : "0";
        uint64_t number;

        const struct passwd *user =
                parse_u64(name, 10, &number) >= 0 ? getpwuid((uid_t) number) : getpwnam(name);
        p->uid = user && !s->dynamic_user.on ? user->pw_uid : (uid_t) -1;
        p->gid = user && !s->group.on ? user->pw_gid : (gid_t) -1;

        const struct group *group = !s->group.on           ? NULL :
                parse_u64(s->group.word, 10, &number) >= 0 ? getgrgid((gid_t) number) :
                                                             getgrnam(s->group.word);
        if (group)
                p->gid = group->gr_gid;
}

void profile_begin(Profile *p) {
        sandbox_from_text(p->text, &p->unit, &p->sandbox);
        look_up_ids(p);

        FOREACH_LINE(line, p->text)
                if (line_is_in(line, "Unit") && streq(line->key, "DefaultDependencies") &&
                    parse_boolean(line->value) >= 0)
                        p->is_of_early_boot = parse_boolean(line->value) == 0;

        p->starts_as_root = sandbox_credentials(&p->sandbox).root_user;
        FOREACH_STRING(key, EXEC_KEYS)
                p->starts_as_root = p->starts_as_root || find_prefixed_command(p->text, key, PREFIX_BANG);
}

/* The links in /proc and /dev would lead to our own process. */
static char *resolve(const Profile *p, const char *path, bool follows) {
        _cleanup_free_ char *dir = xstrdup(path);

        if (path_below(path, "/proc") || path_below(path, "/dev") || (!follows && !path_to_parent(dir)))
                return xstrdup(path);

        _cleanup_free_ char *resolved = path_resolve(p->root, dir);
        if (path_below(resolved, "/proc"))
                return xstrdup(path);
        return follows ? TAKE(resolved) : path_join(resolved, path_basename(path));
}

static void add_path(Profile *p, PathUse use, const char *path, bool is_folded) {
        _cleanup_free_ char *resolved =
                resolve(p, path, is_folded || (use != PATH_CREATE && use != PATH_LISTEN));

        (void) path_set_add(p->usage.paths + use, resolved, is_folded);
}

void profile_add_usage(Profile *p, const Usage *usage) {
        for (NameUse use = 0; use < _NAME_USE_MAX; use++)
                STRV_FOREACH(name, usage->names + use)
                        usage_add_name(&p->usage, use, *name);
        for (PathUse use = 0; use < _PATH_USE_MAX; use++)
                FOREACH_ARRAY(item, usage->paths[use].items, usage->paths[use].n)
                        add_path(p, use, item->path, item->is_folded);
}

/* NULL if it is no ELF file. Valid until the next addition. */
static Program *add_program(Profile *p, const char *path, Role role) {
        _cleanup_free_ char *resolved = resolve(p, path, /* follows= */ true),
                            *on_host = xformat("%s%s", p->root, resolved);
        Program program = { .role = role };

        FOREACH_PROGRAM(known, p)
                if (streq(known->path, resolved)) {
                        known->role = MAX(known->role, role);
                        return known;
                }

        int r = program_read(on_host, &program);
        if (r < 0 && (r == -ENOEXEC || role != ROLE_MAIN))
                return NULL;

        program.is_opaque = r < 0 || (program.is_opaque && role != ROLE_LIBRARY && role != ROLE_PLUG_IN);
        program.path = TAKE(resolved);
        ARRAY_APPEND(p->programs, p->n_programs, program);
        return p->programs + p->n_programs - 1;
}

static void add_open_files(Profile *p, const HeldProcess *process) {
        _cleanup_closedir_ DIR *fds =
                fdopendir(openat(process->dir_fd, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        struct stat st;

        if (fds)
                FOREACH_DIRENT(entry, fds) {
                        _cleanup_free_ char *path = NULL;

                        /* The first three are from systemd. A link's mode tells how its file was opened. */
                        if (!word_in(entry->d_name, "0 1 2") &&
                            read_link_at(dirfd(fds), entry->d_name, &path) >= 0 && path[0] == '/' &&
                            !endswith(path, " (deleted)") && !path_below(path, "/proc") &&
                            fstatat(dirfd(fds), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) >= 0)
                                add_path(p, st.st_mode & S_IWUSR ? PATH_WRITE : PATH_READ, path,
                                         /* is_folded= */ false);
                }
}

static uint64_t capability_set(const HeldProcess *process, const char *label) {
        _cleanup_(strv_done) Strv words = { 0 };
        uint64_t set;

        held_process_status_words(process, label, &words);
        return parse_u64(strv_get(&words, 0), 16, &set) >= 0 ? set : 0;
}

static void add_process(Profile *p, const HeldProcess *process) {
        const uint64_t uid = held_process_status_number(process, "Uid", 1);
        _cleanup_free_ char *exe = NULL, *user = xformat("%u", (unsigned) uid);
        const size_t n_before = p->n_programs;

        if (process_is_executor(process) || held_process_read_link(process, "exe", &exe) < 0)
                return;

        /* An upgrade has replaced it. */
        if (endswith(exe, " (deleted)"))
                exe[strlen(exe) - strlen(" (deleted)")] = '\0';

        Program *program = add_program(p, exe, ROLE_MAIN);
        if (program)
                program->was_never_root = (program->was_never_root || p->n_programs > n_before) &&
                        uid != 0 && !program->is_opaque &&
                        !program_imports(program, "setuid seteuid setreuid setresuid");

        const uint64_t permitted = capability_set(process, "CapPrm");
        if (__builtin_popcountll(permitted) * 2 <= __builtin_popcountll(capability_set(process, "CapBnd")))
                p->held_capabilities |= permitted;

        usage_add_name(&p->usage, NAME_USER, user);
        add_open_files(p, process);
}

void profile_add_processes(Profile *p, const char *cgroup) {
        _cleanup_(pids_done) Pids pids = { 0 };

        cgroup_list_processes(cgroup, &pids);
        FOREACH_ARRAY(pid, pids.items, pids.n) {
                _cleanup_(held_process_done) HeldProcess process = { 0 };

                if (held_process_open(*pid, &process) >= 0)
                        add_process(p, &process);
        }
}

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

                add_path(p, PATH_EXECUTE, path, /* is_folded= */ false);
                if (add_program(p, path, role) || read_file(on_host, &script) < 0 ||
                    !startswith(script.text, "#!"))
                        return;

                *strchrnul(script.text, '\n') = '\0';
                strv_split(&words, script.text + strlen("#!"), WHITESPACE);
                if (strv_get(&words, 0)[0] == '/')
                        (void) add_program(p, *words.items, role);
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
                        (void) add_program(p, *path, ROLE_PLUG_IN);
                else if (profile_stat(p, *path, &st) && S_ISREG(st.st_mode) && st.st_mode & S_IXUSR)
                        strv_add(&executables, *path);

        FOREACH_ARRAY(main_program, sources.items, n_main) {
                _cleanup_free_ char *on_host = xformat("%s%s", p->root, *main_program);
                _cleanup_(strv_done) Strv mentioned = { 0 };

                STRV_FOREACH(path, &executables)
                        strv_add(&mentioned, *path);
                file_filter_mentioned(on_host, &mentioned);
                STRV_FOREACH(path, &mentioned)
                        (void) add_program(p, *path, ROLE_HELPER);
        }
}

static int compare_programs(const void *first, const void *second) {
        const Program *a = first, *b = second;

        return CMP(b->role, a->role) ?: strcmp(a->path, b->path);
}

void profile_complete(Profile *p) {
        /* Of a service that is not running, any program may be the one that does the work. */
        const Role role = p->n_programs > 0 ? ROLE_HELPER : ROLE_MAIN;
        _cleanup_free_ char *pid_file = specifiers_resolve(&p->unit, unit_text_value(p->text, "PIDFile"));

        add_commands(p, role);
        FOREACH_USED_PATH(used, p, PATH_EXECUTE)
                if (!used->is_folded)
                        (void) add_program(p, used->path,
                                           is_shared_object(used->path) ? role_of_shared_object(used->path) :
                                                                          role);
        add_from_packages(p);
        array_sort(p->programs, p->n_programs, sizeof(Program), compare_programs);

        if (!isempty(pid_file)) {
                _cleanup_free_ char *path =
                        pid_file[0] == '/' ? path_simplify(pid_file) : path_join("/run", pid_file);

                add_path(p, PATH_CREATE, path, /* is_folded= */ false);
        }
}

void profile_done(Profile *p) {
        FOREACH_PROGRAM(program, p)
                program_done(program);
        free(p->programs);
        sandbox_done(&p->sandbox);
        usage_done(&p->usage);
        packages_done(&p->packages);
        *p = (Profile){ 0 };
}

bool profile_has(const Profile *p, NameUse use, const char *name) {
        return strv_contains(p->usage.names + use, name);
}

const char *profile_called(const Profile *p, const char *names) {
        STRV_FOREACH(call, p->usage.names + NAME_CALL)
                if (word_in(*call, names))
                        return *call;
        return NULL;
}

const char *profile_used(const Profile *p, PathUse use, const char *patterns) {
        _cleanup_(strv_done) Strv words = { 0 };

        strv_split(&words, patterns, " ");
        FOREACH_USED_PATH(used, p, use)
                STRV_FOREACH(pattern, &words)
                        if (fnmatch(*pattern, used->path, 0) == 0 ||
                            (used->is_folded && path_below(*pattern, used->path)))
                                return used->path;
        return NULL;
}

const Program *profile_importer(const Profile *p, const char *names) {
        FOREACH_PROGRAM(program, p)
                if (program->role >= ROLE_PLUG_IN && program_imports(program, names))
                        return program;
        return NULL;
}

bool profile_stat(const Profile *p, const char *path, struct stat *ret) {
        _cleanup_free_ char *on_host = xformat("%s%s", p->root, path);

        return fstatat(AT_FDCWD, on_host, ret, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT) >= 0;
}
