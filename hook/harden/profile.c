/* SPDX-License-Identifier: MIT */

/* Keeps the facts, and answers the rules' questions about them. */

#include <fcntl.h>
#include <fnmatch.h>
#include <grp.h>
#include <pwd.h>

#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/commands.h"
#include "generator/lib/unit/unit-name.h"
#include "profile.h"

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

        p->is_of_early_boot = !unit_text_has_default_dependencies(p->text);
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

void profile_add_path(Profile *p, PathUse use, const char *path, bool is_folded) {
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
                        profile_add_path(p, use, item->path, item->is_folded);
}

Program *profile_add_program(Profile *p, const char *path, Role role) {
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

void profile_done(Profile *p) {
        FOREACH_PROGRAM(program, p)
                program_done(program);
        free(p->programs);
        sandbox_done(&p->sandbox);
        usage_done(&p->usage);
        packages_done(&p->packages);
        strv_done(&p->configured_paths);
        map_done(&p->configured_words);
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

const char *profile_sign_of_logins(const Profile *p) {
        _cleanup_free_ char *name = service_name_prefix(p->unit.name), *path = path_join("/etc/pam.d", name);
        struct stat st;

        if (!p->starts_as_root)
                return NULL;
        if (profile_importer(p, "pam_open_session"))
                return "imports pam_open_session()";
        return profile_stat(p, path, &st) ? "has a file in /etc/pam.d" : NULL;
}

bool profile_stat(const Profile *p, const char *path, struct stat *ret) {
        _cleanup_free_ char *on_host = xformat("%s%s", p->root, path);

        return fstatat(AT_FDCWD, on_host, ret, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT) >= 0;
}
