/* SPDX-License-Identifier: MIT */

/* Wraps rules_run() in the probe and the command of "make recordings", to log what it is given, asks and
 * finds. */

#include <fcntl.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "probe/rules/rules.h"
#include "recording.h"

/* The script "record" creates it. The command's own output is what the groups test. */
#define INSPECT_LOG "/run/inspect-recordings"

/* The probe's line goes to the journal, which adds the unit. An inspected process is named by its cgroup. */
static void write_line(Evidence *evidence, const char *text) {
        _cleanup_free_ char *cgroup = NULL, *line = NULL;

        if (!evidence->running) {
                line = xformat("<5>Recording\t%s\n", text);
                (void) write_all(STDERR_FILENO, line, strlen(line));
                return;
        }

        _cleanup_close_ int fd = open(INSPECT_LOG, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (fd < 0 || ask_text(evidence, ASK_PROCESS_FILE, "cgroup", &cgroup) < 0)
                return;
        line = xformat("%s\tRecording\t%s\n", path_basename(cgroup), text);
        (void) write_all(fd, line, strlen(line));
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(rules_run) __real_rules_run, __wrap_rules_run;

void __wrap_rules_run(const Sandbox *sandbox, const Host *host, Evidence *evidence, Report *report) {
        _cleanup_(recording_done) Recording recording = { 0 };
        _cleanup_(recorder_done) Recorder recorder;
        _cleanup_(buffer_done) Buffer log = { 0 };
        size_t n_before = report->n_findings;

        recorder_init(&recorder, &recording, evidence);
        __real_rules_run(sandbox, host, &recorder.evidence, report);

        _cleanup_free_ char *plan = plan_format(&(Plan){ .sandbox = *sandbox, .host = *host });
        buffer_add(&log, plan);
        recording_format(&recording, &log);
        for (size_t i = n_before; i < report->n_findings; i++) {
                _cleanup_free_ char *line = recorded_finding(report->findings + i);

                buffer_addf(&log, "%s\n", line);
        }

        /* One line for each run, which shorten.awk splits again. */
        for (char *p = log.text; (p = strchr(p, '\n'));)
                *p = '\t';
        write_line(evidence, log.text);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
