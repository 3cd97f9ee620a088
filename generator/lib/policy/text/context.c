/* SPDX-License-Identifier: MIT */

/* Adds a finding that cites a line. */

#include "context.h"

void lint_add(const Lint *lint, Status status, Code code, const Directive *d, const Line *line, char *fix,
              const char *format, ...) {
        _cleanup_free_ char *owned_fix = fix;
        va_list ap;

        va_start(ap, format);
        report_addv(lint->report,
                    &(Finding){ .status = status,
                                .code = code,
                                .name = d->name,
                                .directive = d->key,
                                .file = line->path,
                                .line = line->number,
                                .fix = owned_fix },
                    format, ap);
        va_end(ap);
}

bool lint_may_compare(const Lint *lint, const Directive *d) {
        return lint->written && !lint->is_outdated && !unit_text_has_set_property(lint->text, d->key);
}
