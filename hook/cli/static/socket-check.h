/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/unit/unit-tree.h"
#include "hook/cli/output/result.h"

/* A socket unit's main file, and then its drop-ins. Nothing if it is missing or masked. */
void socket_find_files(const UnitTree *tree, const char *name, Strv *ret);

/* These fill in the static findings, or say why they cannot. The second takes the drop-ins beside the file.
 */
int socket_check_files(const Strv *files, Result *result);
int socket_check(const char *path, Result *result);
