/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/files/subject.h"

/* When the unit's files last changed, in microseconds since 1970. */
typedef struct Changes {
        uint64_t edit_usec;         /* Files that take a reload. */
        uint64_t set_property_usec; /* Those that do not. */
} Changes;

void changes_read(const Subject *subject, Changes *ret);
