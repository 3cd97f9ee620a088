/* SPDX-License-Identifier: MIT */

/* Adds the denial of an access to a file. */

#pragma once

#include "access.h"

/* Such as "could not create /var/lib/x: read-only file system". */
char *access_describe(const Access *a, const Target *t);

/* Gives a denial the path and the harm. */
void access_complete(const Access *a, const Target *t, Denial *denial);

/* Both are valid until the next addition. */
Denial *deny(const Access *a, const Target *t, Code code, DirectiveId directive, const char *item);
Denial *deny_by_rule(const Access *a, const Target *t, Code code, const MountRule *rule);

/* Appends to what was seen. */
void denial_explain(Denial *denial, const char *format, ...) _printf_(2, 3);
