/* SPDX-License-Identifier: MIT */

#include <stdio.h>

#include "escape.h"
#include "log.h"

static LogTarget log_target;

void log_set_target(LogTarget target) {
        log_target = target;
}

void log_text(int priority, const char *text) {
        if (log_target)
                log_target(priority, text);
        else
                fprintf(stderr, "%s\n", text);
}

int log_full_errno(int priority, int error, const char *format, ...) {
        va_list ap;

        errno = abs(error);
        va_start(ap, format);
        _cleanup_free_ char *text = xvformat(format, ap);
        va_end(ap);

        _cleanup_free_ char *printable = escape_unprintable(text);
        log_text(priority, printable);
        return -abs(error);
}
