/* SPDX-License-Identifier: MIT */

/* Runs the rules on what they were given in the guests. recordings/README describes the format. */

#include <glob.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "probe/rules/rules.h"
#include "tap.h"
#include "tests/recording/recording.h"

typedef struct Replay {
        Buffer common; /* the plan's lines before the first case */
        Map mounts;    /* ID → line of mountinfo, carried from case to case */

        const char *name;
        Buffer plan;
        Buffer wanted;
} Replay;

static void replay_done(Replay *r) {
        buffer_done(&r->common);
        map_done(&r->mounts);
        buffer_done(&r->plan);
        buffer_done(&r->wanted);
}

static void fill_in_mounts(const Replay *r, Recording *recording) {
        _cleanup_(strv_done) Strv lines = { 0 };

        MAP_FOREACH(slot, &r->mounts)
                if (slot->value)
                        strv_add(&lines, slot->value);
        strv_sort(&lines);

        FOREACH_ARRAY(x, recording->exchanges, recording->n_exchanges)
                if (streq(x->question, "mounts") && x->has_text)
                        x->text = strv_keep(&recording->strings, strv_join(&lines, "\n"));
}

static void describe(const Report *report, Buffer *b) {
        FOREACH_FINDING(f, report) {
                _cleanup_free_ char *line = recorded_finding(f);

                buffer_addf(b, "%s\n", line);
                if (f->status >= STATUS_WARN && f->code == CODE_NONE)
                        buffer_add(b, "(without a code)\n");
                if (f->status == STATUS_FAIL && (isempty(f->fix) || isempty(f->file)))
                        buffer_add(b, "(without a fix or a place)\n");
        }
}

static void run_case(Replay *r, const char *file) {
        _cleanup_(plan_done) Plan plan = { 0 };
        _cleanup_(recording_done) Recording recording = { 0 };
        _cleanup_(recorder_done) Recorder recorder = { 0 };
        _cleanup_free_ char *name = xformat("%s: %s", path_basename(file), r->name),
                            *text = xformat("%s%s", r->common.text ?: "", r->plan.text ?: ""),
                            *wanted = buffer_finish(&r->wanted);
        Buffer got = { 0 };

        buffer_done(&r->plan);
        if (recording_parse(text, &recording, &plan) < 0) {
                is(xstrdup("a damaged recording"), wanted, name);
                return;
        }

        fill_in_mounts(r, &recording);
        recorder_init(&recorder, &recording, /* source= */ NULL);
        rules_run(&plan.sandbox, &plan.host, &recorder.evidence, &plan.report);

        describe(&plan.report, &got);
        if (recorder.n_unanswered > 0)
                buffer_add(&got, "(asked what was not recorded: run \"make recordings\")\n");
        is(buffer_finish(&got), wanted, name);
}

static void read_line(Replay *r, char *line) {
        Buffer *plan = r->name ? &r->plan : &r->common;

        if (line[0] == '+') {
                _cleanup_free_ char *id = xstrndup(line + 1, strcspn(line + 1, " "));

                *map_ensure(&r->mounts, id) = line + 1;
        } else if (line[0] == '-')
                *map_ensure(&r->mounts, line + 1) = NULL;
        else if (startswith(line, "gives "))
                buffer_addf(&r->wanted, "%s\n", line);
        else if (startswith(line, "? \""))
                buffer_addf(plan, "Evidence.exchanges=%s\n", startswith(line, "? "));
        else if (startswith(line, "? "))
                buffer_addf(plan, "Evidence.exchanges=question=%s\n", startswith(line, "? "));
        else if (!isempty(line))
                buffer_addf(plan, "%s\n", line);
}

static void replay_file(const char *file) {
        _cleanup_(buffer_done) Buffer data = { 0 };
        _cleanup_(replay_done) Replay r = { 0 };

        (void) read_file(file, &data);
        for (char *rest = data.text, *line; (line = strsep(&rest, "\n"));)
                if (startswith(line, "== ")) {
                        if (r.name)
                                run_case(&r, file);
                        r.name = startswith(line, "== ");
                } else
                        read_line(&r, line);

        if (r.name)
                run_case(&r, file);
        else
                is(xstrdup("no case"), "a case", file);
}

static void test_stray_text(void) {
        Exchange exchanges[] = { { .question = "uid", .has_text = true, .text = "7" },
                                 { .question = "groups", .has_text = true, .text = "7" } };
        Recording recording = { .exchanges = exchanges, .n_exchanges = ELEMENTSOF(exchanges) };
        _cleanup_(recorder_done) Recorder replay = { 0 };

        recorder_init(&replay, &recording, /* source= */ NULL);
        _cleanup_(answer_done) Answer uid = ask(&replay.evidence, ASK_UID, NULL),
                                      groups = ask(&replay.evidence, ASK_GROUPS, NULL);
        ok(!uid.text && groups.text, "a recording gives text only to who expects it");
}

int main(void) {
        _cleanup_free_ char *pattern = path_join(getenv("HOST_TESTS") ?: "tests/host", "recordings/*.txt");
        _cleanup_(globfree) glob_t files = { 0 };

        ok(glob(pattern, 0, NULL, &files) == 0, "there are recordings");
        FOREACH_ARRAY(file, files.gl_pathv, files.gl_pathc)
                replay_file(*file);
        test_stray_text();
        return 0;
}
