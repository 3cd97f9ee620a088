/* SPDX-License-Identifier: MIT */

/* A WARN that says why, and a FAIL if a command of the unit does the harm that the probe would. */

#include "no-probe-findings.h"
#include "generator/lib/policy/text/lint.h"

/* Where a namespace serves one command only, an ExecStartPre= of the unit's own uses it up. */
static void fail_if_namespace_is_spent(const UnitText *text, const NoProbe *no_probe, Report *report) {
        const Directive *d = directive_find(no_probe->key);

        if (!d || d->mechanism != BY_NAMESPACE)
                return;

        FOREACH_STRING(key, "ExecCondition", "ExecStartPre") {
                const Line *line = unit_text_last(text, key);

                if (line && !isempty(line->value) && line != find_prefixed_command(text, key, PREFIX_PLUS))
                        lint_add(&(Lint){ .report = report }, STATUS_FAIL, CODE_NAMESPACE_SPENT, d, line,
                                 xstrdup(codes[CODE_NAMESPACE_SPENT].fix),
                                 "ExecStart= comes after %s=, and %s", key, no_probe->why);
        }
}

void report_no_probe(const UnitText *text, const NoProbe *no_probe, Report *report) {
        report_add(report,
                   &(Finding){ .status = STATUS_WARN,
                               .code = CODE_NO_PROBE,
                               .name = "no_probe",
                               .directive = no_probe->key,
                               .file = no_probe->file,
                               .line = no_probe->line,
                               .fix = codes[CODE_NO_PROBE].fix },
                   "the gate runs no probe, and enforces only what it can tell from outside the sandbox: %s",
                   no_probe->why);
        fail_if_namespace_is_spent(text, no_probe, report);
}
