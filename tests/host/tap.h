/* SPDX-License-Identifier: MIT */

/* The assertions of the C tests. */

#pragma once

#include <stdio.h>

#include "generator/lib/basic/escape.h"

/* One TAP line for each assertion. tests/host/run counts them. */
static inline bool ok(bool passed, const char *description) {
        printf("%s - %s\n", passed ? "ok" : "not ok", description);
        return passed;
}

/* Frees what it got. */
static inline void is(char *got, const char *wanted, const char *description) {
        _cleanup_free_ char *owned = got, *shown = escape_unprintable(got);

        if (!ok(streq(owned, wanted), description))
                printf("#   got:  %.2000s\n#   want: %.2000s\n", shown, wanted);
}
