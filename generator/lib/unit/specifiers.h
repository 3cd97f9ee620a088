/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/basic/table.h"
#include "scope.h"

/* What a unit's text means depends on who reads it, and under which name. */
typedef struct UnitContext {
        const char *name;     /* NULL if it is not known. A template leaves its instance open. */
        const char *fragment; /* or NULL */
        Scope scope;
        unsigned version;        /* of systemd */
        const Table *properties; /* What the manager has loaded, or NULL without one. */
        bool has_placeholders;   /* The text is not deployed yet, so "{{ x }}" stands for any value. */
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
