/* SPDX-License-Identifier: MIT */

/* Specifiers such as %i and %t, resolved without a manager. */

#pragma once

#include "generator/lib/basic/map.h"
#include "scope.h"

/* What the rules for a unit's text need to know from a manager that has loaded it. */
typedef struct LoadedFacts {
        Map property_names; /* They tell which keys this systemd has. */
        bool lacks_bpf_framework;
        size_t n_start_commands, n_with_plus, n_with_bang; /* of ExecStart=, and those with each prefix */
        bool permissions_start_only, root_directory_start_only;
} LoadedFacts;

/* What a unit's text means depends on who reads it, and under which name. */
typedef struct UnitContext {
        const char *name;     /* NULL if it is not known. A template leaves its instance open. */
        const char *fragment; /* or NULL */
        Scope scope;
        unsigned version;          /* of systemd */
        const LoadedFacts *loaded; /* NULL without a manager */
        bool has_placeholders;     /* The text is not deployed yet, so "{{ x }}" stands for any value. */
} UnitContext;

/* What "%x" stands for. NULL if only a manager can tell. The first knows just those of the name and file. */
char *specifier_of_unit(const UnitContext *unit, char specifier);
char *specifier_value(const UnitContext *unit, char specifier);

/* Those without a value stay as they are. NULL if one is no specifier, for which systemd drops the word. */
char *specifiers_resolve(const UnitContext *unit, const char *text);

/* RuntimeDirectory= and its like, with the specifier of the directory that their names are below. */
typedef struct DirectoryKind {
        const char *key;
        char specifier;
} DirectoryKind;

extern const DirectoryKind directory_kinds[5];

/* Of one of their keys, such as "StateDirectory". */
size_t directory_kind_index(const char *key);
