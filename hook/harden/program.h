/* SPDX-License-Identifier: MIT */

/* What an ELF file tells of the things that it may yet do. */

#pragma once

#include <sys/types.h>

#include "generator/lib/basic/map.h"

typedef enum Role {
        ROLE_LIBRARY, /* It serves many programs, so its imports say little about this one. */
        ROLE_HELPER,  /* It ran for a moment, or the service may run it. */
        ROLE_PLUG_IN,
        ROLE_MAIN,
} Role;

typedef struct Program {
        char *path;
        Role role;
        bool was_never_root;

        Map imports;    /* the names of functions */
        Strv libraries; /* as DT_NEEDED has them */
        bool is_opaque; /* It makes system calls by itself, as a static program does, or one written in Go.
                         */

        mode_t set_id;         /* S_ISUID and S_ISGID */
        uint64_t capabilities; /* of the file */
} Program;

/* Fills in what the file tells. -ENOEXEC if it is no ELF file, such as a script. */
int program_read(const char *path, Program *p);
void program_done(Program *p);

/* One of these functions, with spaces between, that it imports. NULL if there is none. */
const char *program_imports(const Program *p, const char *names);

/* Keeps those of the strings that are in the file. */
void file_filter_mentioned(const char *path, Strv *strings);
