/* SPDX-License-Identifier: MIT */

/* A unit as it would be with drop-ins that are not written yet. */

#pragma once

#include "generator/lib/unit/unit-tree.h"

typedef struct NewFile {
        const char *path;
        const char *text; /* NULL to end the unit before this file */
} NewFile;

/* Replaces the lines with those that the unit would have with these drop-ins, without its gate and a trial.
 */
void unit_text_with_files(const UnitTree *tree, const char *id, const NewFile *files, size_t n,
                          UnitText *ret);
