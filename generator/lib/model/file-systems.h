/* SPDX-License-Identifier: MIT */

/* What RestrictFileSystems= makes of a type of file system. */

#pragma once

#include "sandbox.h"

/* The filter goes by magic number, and some types share theirs. */
bool file_systems_are_alike(const char *a, const char *b);

bool file_system_is_denied(const Setting *list, const char *type);
