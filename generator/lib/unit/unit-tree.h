/* SPDX-License-Identifier: MIT */

/* Finds the files that systemd reads for a service or a socket. */

#pragma once

#include "generator/lib/basic/map.h"
#include "unit-file.h"

typedef enum TreeView {
        TREE_WHOLE,
        /* Generators run in parallel, so what one sees of the others' output is a matter of luck. */
        TREE_WITHOUT_GENERATED,
} TreeView;

/* The unit files and drop-in directories of a search path, by name. No file is opened to build it. */
typedef struct UnitTree {
        char *root;              /* Stands for "/". Empty for the running system. */
        Strv dirs;               /* With symlinks resolved, and without the root. */
        Map entries;             /* name → the path of its file, or the name that it is an alias of */
        Map aliases;             /* id → Strv of its other names */
        Map drop_ins;            /* name or type → its drop-in directories */
        char *last_drop_in_name; /* The file name that sorts last among all drop-ins, or NULL. */
} UnitTree;

/* What systemd reads for one unit. The paths include the tree's root. */
typedef struct UnitSources {
        char *id;
        char *fragment; /* NULL if the tree has no main file for it */
        Strv drop_ins;
} UnitSources;

void unit_tree_scan(UnitTree *tree, const char *root, const Strv *search_path, TreeView view);
void unit_tree_done(UnitTree *tree);

/* Every id that could load differently from all others: services, templates, and instances that have a file
 * or directory of their own. Sorted. */
void unit_tree_list(const UnitTree *tree, Strv *ret);
void unit_tree_list_sockets(const UnitTree *tree, Strv *ret);

/* The id, and then its aliases. */
void unit_tree_names(const UnitTree *tree, const char *id, Strv *ret);

void unit_tree_find(const UnitTree *tree, const char *name, UnitSources *ret);
void unit_sources_done(UnitSources *sources);

/* The path to open for one of the sources: links are followed within the root. */
char *unit_tree_follow(const UnitTree *tree, const char *path);

bool unit_tree_is_masked(const UnitTree *tree, const UnitSources *sources);
void unit_tree_read(const UnitTree *tree, const UnitSources *sources, UnitText *ret);
