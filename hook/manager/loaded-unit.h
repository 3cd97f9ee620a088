/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/unit/unit-file.h"
#include "manager.h"

/* A service as the manager has it, beside the files that it came from. */
typedef struct LoadedUnit {
        char *id;
        Scope scope;
        unsigned version; /* of systemd */
        Table properties; /* of the service, and the manager's Version and Features */
        Table slices;     /* What the parent slices add: SliceAllow and SliceDeny. */
        UnitText text;    /* without the gate */
        Strv edited;      /* Files that no longer say what the manager loaded. */
} LoadedUnit;

int loaded_unit_fetch(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret);
void loaded_unit_done(LoadedUnit *unit);

/* Properties that no directive is named after, but that checks consult. */
bool property_is_context(const char *name);

/* The path of its gate, or "". */
const char *loaded_unit_gate(const LoadedUnit *unit);
