/* SPDX-License-Identifier: MIT */

/* Formats a message, escapes it, and hands it to the log target. */

#include "log.h"
#include "escape.h"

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
