/* SPDX-License-Identifier: MIT */

/* The names and numbers of system calls and of errors. */

#pragma once

#include <stddef.h>

typedef struct SystemCall {
        const char *name;
        int number;
} SystemCall;

/* This architecture's calls, from the kernel's headers, sorted by name. */
extern const SystemCall system_calls[];
extern const size_t n_system_calls;
const SystemCall *system_call_find(const char *name);

/* The same, but quicker for the names of a sorted list, given the last call found or NULL. */
const SystemCall *system_call_find_next(const SystemCall *previous, const char *name);

/* Looks a number up in this table or in another ABI's. NULL if it has no name there. */
const char *system_call_name(const SystemCall *calls, size_t n, int number);

/* An errno's number by its name or digits, or -EINVAL. */
int errno_from_string(const char *s);
