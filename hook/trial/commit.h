/* SPDX-License-Identifier: MIT */

/* The files that a trial leaves behind if it ends well. Its guard writes them all, or none. */

#pragma once

#include "generator/lib/basic/text.h"

typedef enum FileKind {
        FILE_ABSENT,
        FILE_PUBLIC,
        FILE_PRIVATE, /* for root alone, as is its directory if that is new */
        FILE_LINK,    /* It enables the unit that it is named after. */
        _FILE_KIND_MAX,
} FileKind;

typedef struct CommitFile {
        FileKind kind;
        char *path;
        char *content; /* or a link's target, or "" */
} CommitFile;

/* The machine may lose its power between two files, so their order must make each beginning safe. */
typedef struct Commit {
        CommitFile *files;
        size_t n;
} Commit;

#define FOREACH_COMMIT_FILE(file, commit) FOREACH_ARRAY(file, (commit)->files, (commit)->n)

void commit_add(Commit *c, FileKind kind, const char *path, const char *content);
void commit_done(Commit *c);

/* These say why they failed. The first hands it to the service's guard, which gets it with the second. */
int commit_stage(const Commit *c, const char *id);
int commit_take(const char *id, Commit *ret);

/* Adds what would undo it, even if it fails half way. */
int commit_apply(const Commit *c, Commit *undo);

/* Whether each of its files is as it says. */
bool commit_is_applied(const Commit *c);
