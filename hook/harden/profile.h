/* SPDX-License-Identifier: MIT */

/* All that is known of a service: its unit, what it used, its programs and its packages. */

#pragma once

#include <sys/stat.h>

#include "generator/lib/model/sandbox.h"
#include "generator/lib/unit/unit-file.h"
#include "hook/watch/usage/usage.h"
#include "packages.h"
#include "program.h"

typedef struct Profile {
        const char *root;     /* of the host's files: "", except in tests */
        const UnitText *text; /* without a sandbox that "harden" wrote */
        UnitContext unit;
        bool will_be_tried; /* A trial is going to show what a doubtful setting breaks. */

        Sandbox sandbox;
        uid_t uid; /* those that systemd starts it with */
        gid_t gid;
        bool starts_as_root;
        bool is_of_early_boot; /* A setting that brings a dependency could make a cycle. */

        Usage usage;                /* Its paths are resolved. */
        uint64_t held_capabilities; /* those that a process kept when it gave up the rest */
        Program *programs;
        size_t n_programs;
        Packages packages;

        /* From its command line and its own files in /etc: */
        Strv configured_paths; /* resolved. They need not exist. */
        Map configured_words;  /* Of a path, its last part. */
} Profile;

#define FOREACH_PROGRAM(program, profile) FOREACH_ARRAY(program, (profile)->programs, (profile)->n_programs)
#define FOREACH_USED_PATH(used, profile, use) \
        FOREACH_ARRAY(used, (profile)->usage.paths[use].items, (profile)->usage.paths[use].n)

/* The caller sets the first four members before. sources.h has what else fills it. */
void profile_begin(Profile *p);
void profile_add_usage(Profile *p, const Usage *usage);
void profile_add_path(Profile *p, PathUse use, const char *path, bool is_folded);

/* NULL if it is no ELF file. Valid until the next addition. */
Program *profile_add_program(Profile *p, const char *path, Role role);
void profile_done(Profile *p);

bool profile_has(const Profile *p, NameUse use, const char *name);

/* One of these calls, with spaces between, that it made. NULL if there is none. */
const char *profile_called(const Profile *p, const char *names);

/* A path that it used and that matches one of these patterns, with spaces between. NULL if there is none. */
const char *profile_used(const Profile *p, PathUse use, const char *patterns);

/* A main program or plug-in that imports one of these functions, or NULL. */
const Program *profile_importer(const Profile *p, const char *names);

/* What shows that root acts for users who log in, in words that follow "it". NULL if nothing does. */
const char *profile_sign_of_logins(const Profile *p);

/* Of the host's file itself, even if it is a symlink. */
bool profile_stat(const Profile *p, const char *path, struct stat *ret);

#define EXEC_KEYS                                                                                \
        "ExecCondition", "ExecStartPre", "ExecStart", "ExecStartPost", "ExecReload", "ExecStop", \
                "ExecStopPost"

#define IMPORTS_OF_EXECUTING \
        "execl execle execlp execv execve execvp execvpe fexecve popen posix_spawn posix_spawnp system"
