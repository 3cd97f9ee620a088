/* SPDX-License-Identifier: MIT */

/* One run of the generator, which the monitor repeats for units that appear after a reload. */

#pragma once

#include "generator/lib/gate/gate-list.h"
#include "generator/lib/unit/scope.h"
#include "generator/lib/unit/unit-tree.h"

typedef struct Generation {
        const UnitTree *tree;
        Scope scope;
        Mode mode_limit;
        const char *normal_dir;
        const char *early_dir;

        /* NULL at a reload. After one, its gates: these keep their mode and their copy of the text. */
        const GateList *reloaded;
} Generation;

/* Writes a gate for each service and socket that has opted in, and lists them. One unit's trouble must not
 * cost another its gate, so an error ends nothing. Returns it, or else whether any file has changed. */
int generate_gates(const Generation *how, GateList *ret);
