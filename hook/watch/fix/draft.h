/* SPDX-License-Identifier: MIT */

/* A unit as it would be with one more drop-in. */

#pragma once

#include "hook/manager/loaded-unit.h"

typedef struct Draft {
        UnitText text; /* It borrows the lines of the unit and of the drop-in. */
        UnitText drop_in;
        UnitContext context;
        Sandbox sandbox; /* from the text, because the manager's lacks specifiers and the options of binds */
} Draft;

/* The lines are those of [Service], or NULL. The unit must outlast the result. */
void draft_read(const LoadedUnit *unit, const char *lines, Draft *ret);
void draft_read_text(const UnitText *text, UnitContext context, const char *lines, Draft *ret);
void draft_done(Draft *draft);

/* That of a directive, or of StateDirectory= or its like. NULL for any other key. */
Setting *draft_setting(Draft *draft, const char *key);

/* NULL unless the key is StateDirectory or its like. */
const DirectoryKind *directory_kind_find(const char *key);
