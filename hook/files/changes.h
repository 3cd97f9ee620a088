/* SPDX-License-Identifier: MIT */

/* When a unit's files last changed. */

#pragma once

#include "subject.h"

/* In microseconds since 1970. */
typedef struct Changes {
        uint64_t edit_usec;         /* Files that take a reload. */
        uint64_t set_property_usec; /* Those that do not. */
} Changes;

void changes_read(const Subject *subject, Changes *ret);
