/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/unit/scope.h"
#include "generator/unit/unit-tree.h"

#define SOCKET_SUFFIX ".socket"

/* A template cannot run, so it is checked as this instance. */
#define TRIAL_INSTANCE "check"

/* The service that an operand names, as its files describe it now. */
typedef struct Subject {
        char *id;
        char *run_as; /* The id, or an instance if that is a template. */
        char *fragment;
        Scope scope;
        UnitText text; /* without the gate */
        char *gate;    /* The gate's path, or NULL. */
} Subject;

void subject_done(Subject *subject);

bool operand_is_file(const char *operand);

/* "foo" means foo.service. */
int operand_to_service_name(const char *operand, char **ret);

/* Reads a unit even if it is masked or has no main file. */
void subject_read(const UnitTree *tree, Scope scope, const char *name, Subject *ret);

/* These two say why they failed. The second also takes a file, and puts its directory before the tree's. */
int subject_find_unit(const UnitTree *tree, Scope scope, const char *operand, Subject *ret);
int subject_find(const UnitTree *tree, Scope scope, const char *operand, Subject *ret);

/* All units, in the search path that the environment gives. */
void unit_tree_scan_scope(UnitTree *tree, Scope scope);
