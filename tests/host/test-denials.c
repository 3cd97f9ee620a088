/* SPDX-License-Identifier: MIT */

/* Runs the rules of blame on the events of the guests' cases. recordings/README describes the format. */

#include <glob.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "tap.h"
#include "tests/recording/recorded-event.h"
#include "tests/recording/recording.h"

typedef struct Replay {
        const char *unit;
        Buffer plan_lines, answers, wanted, faults;
        Plan plan;
        bool has_plan;
        Diagnosis diagnosis;
} Replay;

static void replay_event(Replay *r, const char *text) {
        _cleanup_(recording_done) Recording recording = { 0 };
        _cleanup_(recorder_done) Recorder recorder = { 0 };
        _cleanup_(plan_done) Plan unused = { 0 };
        _cleanup_free_ char *answers = buffer_finish(&r->answers);
        Event event;

        r->has_plan = r->has_plan ||
                plan_parse_lines(r->plan_lines.text ?: "", r->plan_lines.length, &r->plan) >= 0;
        if (!r->has_plan || recording_parse(answers, &recording, &unused) < 0 ||
            event_parse(text, &event, &recording.strings) < 0) {
                buffer_add(&r->faults, "(a damaged recording)\n");
                return;
        }

        recorder_init(&recorder, &recording, /* source= */ NULL);
        diagnosis_add_event(
                &r->diagnosis,
                &(Blame){ .unit = r->unit, .sandbox = &r->plan.sandbox, .outside = &recorder.evidence },
                &event);
        if (recorder.n_unanswered > 0)
                buffer_add(&r->faults,
                           "(asked what was not recorded: run \"make recordings-of-denials\")\n");
}

static void finish_case(Replay *r, const char *file) {
        if (!r->unit)
                return;

        _cleanup_free_ char *name = xformat("%s: %s", path_basename(file), r->unit),
                            *got = recorded_diagnosis(&r->diagnosis, &r->plan.sandbox),
                            *wanted = buffer_finish(&r->wanted);

        is(xformat("%s%s", got, r->faults.text ?: ""), wanted, name);

        buffer_done(&r->plan_lines);
        buffer_done(&r->answers);
        buffer_done(&r->faults);
        plan_done(&r->plan);
        diagnosis_done(&r->diagnosis);
        *r = (Replay){ 0 };
}

static void replay_file(const char *file) {
        _cleanup_(buffer_done) Buffer data = { 0 };
        Replay r = { 0 };

        (void) read_file(file, &data);
        for (char *rest = data.text, *line; (line = strsep(&rest, "\n"));)
                if (startswith(line, "== ")) {
                        finish_case(&r, file);
                        r.unit = startswith(line, "== ");
                } else if (startswith(line, "Event="))
                        replay_event(&r, startswith(line, "Event="));
                else if (startswith(line, "Evidence"))
                        buffer_addf(&r.answers, "%s\n", line);
                else if (startswith(line, "failed "))
                        diagnosis_add_failure(&r.diagnosis,
                                              streq(line, "failed command") ? NEED_COMMAND_FAILED :
                                                                              NEED_SERVICE_FAILED,
                                              0);
                else if (startswith(line, "gives ") || startswith(line, "  fix "))
                        buffer_addf(&r.wanted, "%s\n", line);
                else if (!isempty(line))
                        buffer_addf(&r.plan_lines, "%s\n", line);

        if (!r.unit)
                is(xstrdup("no case"), "a case", file);
        finish_case(&r, file);
}

int main(void) {
        _cleanup_free_ char *pattern =
                path_join(getenv("HOST_TESTS") ?: "tests/host", "recordings/denials/*.txt");
        _cleanup_(globfree) glob_t files = { 0 };

        ok(glob(pattern, 0, NULL, &files) == 0, "there are recordings");
        FOREACH_ARRAY(file, files.gl_pathv, files.gl_pathc)
                replay_file(*file);
        return 0;
}
