/* SPDX-License-Identifier: MIT */

/* The rules behind blame_call(), by the file that has them. */

#pragma once

#include "attempt.h"

/* seccomp.c */
void blame_seccomp(const Attempt *a);

/* arguments.c */
/* A directive whose filter denies a call for its arguments. */
typedef struct Restriction {
        DirectiveId id;
        int error; /* 0 if there is none */
} Restriction;

Restriction restriction_of_call(const Attempt *a);
void blame_restriction(const Attempt *a, Restriction restriction);
void blame_write_execute(const Attempt *a);

/* privileges.c */
void blame_privileges(const Attempt *a);

/* The one that the call is certain to need, as a mask, or 0. */
uint64_t capability_needed(const Attempt *a);

/* network-filters.c */
void blame_network_filters(const Attempt *a);

/* namespaces.c */
void blame_namespaces(const Attempt *a);

/* limits.c. It returns whether it has blamed one. */
bool blame_limits(const Attempt *a);
