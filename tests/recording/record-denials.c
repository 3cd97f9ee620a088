/* SPDX-License-Identifier: MIT */

/* record-denials UNIT SCRIPT [UNIT SCRIPT...], in a guest: watches each unit while its script runs, all with
 * one tracer. It prints "found" and each finding, and "record" and each line for tests/host/test-denials.c.
 */

#include <inttypes.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generator/lib/basic/clock.h"
#include "generator/lib/basic/path.h"
#include "hook/watch/watch.h"
#include "recorded-event.h"
#include "recording.h"

/* By which a script says that it was COMMAND that failed, and not the service. */
#define EXIT_COMMAND_FAILED 2

typedef struct Case {
        Watch *watch;
        Diagnosis of_recorded;
        Map denied; /* PIDs */
        Buffer log;
} Case;

static void case_done(Case *c) {
        diagnosis_done(&c->of_recorded);
        map_done(&c->denied);
        buffer_done(&c->log);
}

/* Every program makes dozens of these while it starts. */
static bool is_routine_failure(const Event *e) {
        if (e->error != ENOENT || !e->path)
                return false;
        return path_below(e->path, "/usr") || path_below(e->path, "/lib") ||
                startswith(e->path, "/etc/ld.so");
}

static bool is_worth_keeping(Case *c, const Event *e, bool is_denied) {
        _cleanup_free_ char *pid = xformat("%" PRIu32, e->actor.pid);

        if (is_denied) {
                (void) map_add_key(&c->denied, pid);
                return true;
        }
        if (e->kind == EVENT_EXIT || e->kind == EVENT_EXEC)
                return map_contains(&c->denied, pid);
        return e->kind != EVENT_USE && !is_routine_failure(e);
}

static void record_event(const Event *e, void *userdata) {
        Case *c = userdata;
        _cleanup_(recording_done) Recording recording = { 0 };
        _cleanup_(recorder_done) Recorder recorder;
        _cleanup_(denials_done) Denials denials = { 0 };
        Blame blame = watch_blame(c->watch, &e->actor);

        recorder_init(&recorder, &recording, blame.outside);
        blame.outside = &recorder.evidence;
        blame_event(&blame, e, &denials);
        if (!is_worth_keeping(c, e, denials.n > 0))
                return;

        diagnosis_add_event(&c->of_recorded, &blame, e);
        recording_format(&recording, &c->log);
        _cleanup_free_ char *text = event_format(e);
        buffer_addf(&c->log, "Event=%s\n", text);
}

static void print_lines(const char *label, const char *unit, const char *text) {
        _cleanup_(strv_done) Strv lines = { 0 };

        strv_split(&lines, text ?: "", "\n");
        STRV_FOREACH(line, &lines)
                printf("%s %s %s\n", label, unit, *line);
}

/* Without the version before and the checksum after. */
static void print_sandbox(const Watch *w) {
        _cleanup_free_ char *plan = plan_format(&(Plan){ .sandbox = w->plan.sandbox });

        *strstr(plan, "\n[End]\n") = '\0';
        print_lines("record", w->unit.id, strchr(strstr(plan, "Version="), '\n'));
}

static void print_findings(const Watch *w) {
        _cleanup_(report_done) Report report = { 0 };

        FOREACH_CAUSE(cause, &w->diagnosis)
                cause_report(*cause, &w->plan.sandbox, &report);

        FOREACH_FINDING(f, &report) {
                _cleanup_free_ char *message = finding_message(f);

                printf("found %s %s %s %s %u %s\n", w->unit.id, status_to_string(f->status), f->directive,
                       codes[f->code].name, f->line, message);
        }
}

/* Returns the script's exit status. */
static int watch_script(Watch *w, char *script) {
        char shell[] = "/bin/sh";
        int status;
        pid_t pid;

        int r = -posix_spawn(&pid, shell, NULL, NULL, (char *[]){ shell, script, NULL }, environ);
        while (r >= 0 && waitpid(pid, &status, WNOHANG) == 0) {
                (void) poll(&(struct pollfd){ .fd = watch_fd(w), .events = POLLIN }, 1, 50);
                r = watch_read(w);
        }
        if (r >= 0)
                r = watch_flush(w);
        return r < 0 ? log_error_errno(r, "Cannot watch %s: %m.", script) : WEXITSTATUS(status);
}

static int record_case(Watch *w, sd_bus *bus, const char *unit, char *script) {
        _cleanup_(case_done) Case c = { .watch = w };
        const uint64_t since = clock_usec(CLOCK_MONOTONIC);

        diagnosis_done(&w->diagnosis);
        w->on_event = record_event;
        w->userdata = &c;

        int r = watch_load_unit(w, bus, SCOPE_SYSTEM, unit);
        int status = r < 0 ? r : watch_script(w, script);
        r = status < 0 ? status : watch_read_records(w, bus, since);
        w->userdata = NULL;
        if (r < 0)
                return r;

        if (status > 0) {
                Need need = status == EXIT_COMMAND_FAILED ? NEED_COMMAND_FAILED : NEED_SERVICE_FAILED;

                diagnosis_add_failure(&w->diagnosis, need, 0);
                diagnosis_add_failure(&c.of_recorded, need, 0);
                buffer_addf(&c.log, "failed %s\n", need == NEED_COMMAND_FAILED ? "command" : "service");
        }

        _cleanup_free_ char *verdicts = recorded_diagnosis(&c.of_recorded, &w->plan.sandbox);
        printf("ended %s %s\n", unit, status > 0 ? "failed" : "worked");
        print_findings(w);
        printf("record %s == %s\n", unit, unit);
        print_sandbox(w);
        print_lines("record", unit, c.log.text);
        print_lines("record", unit, verdicts);
        return fflush(stdout);
}

int main(int argc, char *argv[]) {
        _cleanup_(manager_disconnect) sd_bus *bus = NULL;
        _cleanup_(watch_done) Watch w = { 0 };

        int r = watch_open(&w);
        if (r >= 0 && !w.tracer)
                r = log_error_errno(EOPNOTSUPP, "%s", w.why_untraced);
        if (r >= 0)
                r = manager_connect(SCOPE_SYSTEM, &bus);
        for (int i = 1; r >= 0 && i + 1 < argc; i += 2)
                r = record_case(&w, bus, argv[i], argv[i + 1]);
        return r < 0;
}
