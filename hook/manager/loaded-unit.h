/* SPDX-License-Identifier: MIT */

/* A service or socket as the manager has loaded it, beside the text that it came from. */

#pragma once

#include "generator/lib/gate/gate.h"
#include "generator/lib/model/sandbox.h"
#include "generator/lib/unit/specifiers.h"
#include "unit-state.h"

/* An item of RuntimeDirectory= or its like that has more than a name. */
typedef struct DirectoryOption {
        const char *name;
        const char *link; /* or "" */
        bool read_only;
} DirectoryOption;

typedef struct LoadedDirectories {
        Strv names;
        unsigned mode;
        DirectoryOption *options;
        size_t n_options;
} LoadedDirectories;

typedef struct LoadedUnit {
        char *id;
        Scope scope;
        unsigned version; /* of systemd */

        /* Every value that the manager shows, defaults included, and without sources. It is "on" if it asks
         * for something. To judge a unit, use sandbox_from_properties(). */
        Sandbox settings;
        LoadedDirectories directories[ELEMENTSOF(directory_kinds)];
        LoadedFacts facts;
        UnitState state; /* Its job, sub-state, restarts, commands and drop-ins. */
        char *fragment;  /* or "" */
        char *slice;     /* or "" */
        Strv triggered_by;
        bool has_level_prefix;
        bool needs_reload;

        UnitText text;    /* without the gate */
        GateFile gate;    /* empty if it has none */
        Strv unloaded;    /* The files that wait for a reload. */
        bool is_outdated; /* The manager has loaded another text, of which there is no copy. */
} LoadedUnit;

/* What comes before and after the properties are read. */
void loaded_unit_init(LoadedUnit *unit, Scope scope, const char *id);
void loaded_unit_complete(LoadedUnit *unit);
void loaded_unit_done(LoadedUnit *unit);

/* All but the text and the gate, for which there is loaded_unit_fetch(). */
int loaded_unit_fetch_properties(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret);

/* A service's settings without its files, in one question: the manager loads an idle unit anew for each. */
int loaded_unit_fetch_settings(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret);

/* The others read the slices' lists of addresses only for a unit that has a filter of its own. */
int loaded_unit_fetch_slices(sd_bus *bus, LoadedUnit *unit);

UnitContext loaded_unit_context(const LoadedUnit *unit);

/* For a key such as "StateDirectory": what it lists, and the directory that those names are below. */
const LoadedDirectories *loaded_unit_directories(const LoadedUnit *unit, const char *key);
char *loaded_unit_directory_base(const LoadedUnit *unit, const char *key);
