/* SPDX-License-Identifier: MIT */

/* Linked into the probe that "make recordings" boots. It logs what the rules were given, asked and found as
 * one line, in the form that tests/host/test-replay.c reads, with tabs between the lines. */

#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "probe/plan/plan.h"
#include "probe/rules/rules.h"
#include "tests/host/recorded.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(rules_run) __real_rules_run, __wrap_rules_run;

void __wrap_rules_run(const Sandbox *sandbox, const Host *host, Evidence *evidence, Report *report) {
        Plan plan = { .sandbox = *sandbox, .host = *host };
        _cleanup_(recorder_done) Recorder recorder;
        _cleanup_(buffer_done) Buffer log = { 0 };
        size_t n_before = report->n_findings;

        recorder_init(&recorder, &plan.recording, evidence);
        __real_rules_run(sandbox, host, &recorder.evidence, report);

        _cleanup_free_ char *text = plan_format(&plan);
        buffer_addf(&log, "<5>Recording\t%s", text);
        for (size_t i = n_before; i < report->n_findings; i++) {
                _cleanup_free_ char *line = recorded_finding(report->findings + i);

                buffer_addf(&log, "%s\n", line);
        }

        for (char *p = log.text; (p = strchr(p, '\n')) && p[1];)
                *p = '\t';
        (void) write_all(STDERR_FILENO, log.text, log.length);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
