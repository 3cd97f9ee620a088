/* SPDX-License-Identifier: MIT */

/* Files that seem meant for a service, and that systemd does not read for it. */

#pragma once

#include "generator/lib/basic/map.h"
#include "unit-file.h"

/* For a file whose name is no unit's. Only the drop-ins for all services apply to it. */
#define UNNAMED_SERVICE "unnamed.service"

/* All names in some unit directories. It takes one pass over each, and opens nothing in them. */
typedef struct DirIndex {
        char *root;   /* "" for none */
        Strv dirs;    /* with links resolved, and without the root */
        Map by_stem;  /* a name up to its first dot, in lower case → Strv of paths, by priority */
        Map services; /* the names that have a main file, or a link */
        Map aliases;  /* a name → Strv of the names of links to it, if those have files of their own */
        Strv strays;  /* the paths of *.service.d that no service's name leads to */
        Strv wants;   /* the paths of *.wants and *.requires, but for those of packages */
        bool is_repository; /* Sources such as a.service.in belong here. */
} DirIndex;

void dir_index_scan(DirIndex *index, const char *root, const Strv *search_path);
void dir_index_done(DirIndex *index);

typedef struct UnreadFile {
        const char *path;
        const char *why; /* completes "systemd does not read it, because …" */
        const char *fix;
        bool hidden;  /* Its name and place are right, but another file takes its place. */
        bool foreign; /* It is in no drop-in directory of the service, so it may be anything. */
        UnitText text;
} UnreadFile;

typedef struct UnreadFiles {
        UnreadFile *items;
        size_t n;
        Strv strings;
} UnreadFiles;

/* The text is what systemd does read. */
void unread_files_find(const DirIndex *index, const char *id, const UnitText *text, UnreadFiles *ret);
void unread_files_done(UnreadFiles *files);
