/* SPDX-License-Identifier: MIT */

/* Finds another of our programs. */

#pragma once

/* The path of "probe" or "hook": the installed one, unless we run from a build tree. */
char *find_own_program(const char *name);
