/* SPDX-License-Identifier: MIT */

/* The unit that a verb's operand names, as its files describe it now. */

#pragma once

#include "generator/lib/unit/scope.h"
#include "generator/lib/unit/unit-name.h"
#include "generator/lib/unit/unit-tree.h"

/* A template cannot run, so it is checked as this instance. */
#define TRIAL_INSTANCE "check"

typedef struct Subject {
        char *id;
        char *run_as; /* The id, or an instance if that is a template. */
        char *fragment;
        Scope scope;
        UnitText text; /* without the gate */
        char *gate;    /* The gate's path, or NULL. */
        bool partial;  /* These are drop-ins whose unit is not at hand. */
} Subject;

void subject_done(Subject *subject);

bool operand_is_file(const char *operand);

/* "foo" means foo.service. */
int operand_to_service_name(const char *operand, char **ret);

/* The same, but a socket's name is taken too. */
int operand_to_gateable_name(const char *operand, char **ret);

/* Reads a unit even if it is masked or has no main file. */
void subject_read(const UnitTree *tree, Scope scope, const char *name, Subject *ret);

/* Reads a file that is not in a drop-in directory as a drop-in alone. */
int subject_read_part(Scope scope, const char *path, Subject *ret);

/* These say why they failed. The second also takes a file, and puts its directory before the tree's. The
 * third needs a tree that begins with the file's directory. */
int subject_find_unit(const UnitTree *tree, Scope scope, const char *operand, Subject *ret);
int subject_find(const UnitTree *tree, Scope scope, const char *operand, Subject *ret);
int subject_find_file(const UnitTree *tree, Scope scope, const char *file_name, Subject *ret);

/* A socket by its name in the tree, or without a tree a file with the drop-ins beside it. */
int subject_find_socket(const UnitTree *tree, const char *operand, Subject *ret);

/* Whether a name ends in the suffix of a unit type other than service. */
bool name_is_of_other_type(const char *name);

/* Scans a directory, as seen from the root of the other tree, and then that tree's. */
void unit_tree_scan_before(UnitTree *tree, const char *dir, const UnitTree *other);

/* All units, in the search path that the environment gives. */
void unit_tree_scan_scope(UnitTree *tree, Scope scope);
