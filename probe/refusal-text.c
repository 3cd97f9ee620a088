/* SPDX-License-Identifier: MIT */

/* Words the reason for a refusal, and the command that overrides it. */

#include "refusal-text.h"
#include "generator/lib/basic/layout.h"

char *refusal_reason(const Report *report) {
        size_t n = report_count(report, STATUS_FAIL);

        FOREACH_FINDING(f, report)
                if (f->status == STATUS_FAIL) {
                        _cleanup_free_ char *message = finding_message(f);

                        return n > 1 ? xformat("%s=: %s (and %zu more)", f->directive, message, n - 1) :
                                       xformat("%s=: %s", f->directive, message);
                }
        return xstrdup("");
}

/* As an operand in a shell. */
static char *quote_unit(const char *unit) {
        const char *quote = strchr(unit, '\\') ? "'" : "";

        return xformat("%s%s%s%s", unit[0] == '-' ? "-- " : "", quote, unit, quote);
}

char *refusal_way_back(Scope scope, const char *unit) {
        _cleanup_free_ char *name = quote_unit(unit);

        return xformat("To start it anyway: " PROGRAM_NAME "%s enable --warn %s && systemctl%s restart %s",
                       scope_option(scope), name, scope_option(scope), name);
}

char *diagnose_advice(Scope scope, const char *unit) {
        _cleanup_free_ char *name = quote_unit(unit);

        /* After "--" comes its COMMAND. */
        return xformat("Run%s: " PROGRAM_NAME "%s diagnose --restart %s",
                       scope == SCOPE_USER ? " as root" : "", scope_option(scope),
                       startswith(name, "-- ") ?: name);
}
