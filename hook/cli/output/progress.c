/* SPDX-License-Identifier: MIT */

/* Writes a line of progress, and erases it on a terminal. */

#include <stdio.h>
#include <unistd.h>

#include "generator/lib/basic/text.h"
#include "progress.h"

#define ANSI_ERASE_LINE "\r\033[K"

static bool progress_is_shown;

bool is_terminal(int fd) {
        return isatty(fd) && !streq(getenv("TERM") ?: "", "dumb");
}

void progress_show(size_t i, size_t n, const char *unit) {
        progress_clear();
        progress_is_shown = is_terminal(STDERR_FILENO);
        fprintf(stderr, "Checking %zu of %zu: %s%s", i + 1, n, unit, progress_is_shown ? "" : "\n");
}

void progress_clear(void) {
        if (TAKE(progress_is_shown))
                fputs(ANSI_ERASE_LINE, stderr);
}
