/* SPDX-License-Identifier: MIT */

/* Which denials count as a need, given the order of events. The rules of blame are replaced by a trivial
 * one. */

#include <signal.h>
#include <sys/wait.h>

#include "generator/lib/basic/path.h"
#include "hook/watch/diagnosis.h"
#include "hook/watch/unit-cgroup.h"
#include "tap.h"

#define SECOND UINT64_C(1000000)

/* Each event with a path is a denial, whose harm is the path's first directory. */
void blame_event(_unused_ const Blame *b, const Event *e, Denials *denials) {
        if (!e->path)
                return;

        Denial *d = denials_add(denials, CODE_NONE,
                                path_below(e->path, "/packet") ? DIRECTIVE_ip_address_deny :
                                                                 DIRECTIVE_protect_system,
                                NULL, "could not write %s", e->path);
        d->path = xstrdup(e->path);
        if (path_below(e->path, "/proc"))
                denial_add_change(d, CHANGE_SET, "ProcSubset", "all");
        else
                denial_add_change(d, CHANGE_ALLOW, "ReadWritePaths", e->path);
        if (path_below(e->path, "/tmp") || path_below(e->path, "/packet"))
                d->harm = HARM_POSSIBLE;
        else if (path_below(e->path, "/data"))
                d->harm = HARM_LOST_DATA;
        else if (path_below(e->path, "/kill"))
                d->harm = HARM_FATAL;
}

static void add(Diagnosis *d, EventKind kind, uint32_t pid, uint64_t second, const char *path, int status) {
        diagnosis_add_event(d, NULL,
                            &(Event){ .kind = kind,
                                      .usec = second * SECOND,
                                      .actor = { .pid = pid, .parent = pid / 10, .name = "web" },
                                      .count = 1,
                                      .path = path,
                                      .exit_status = status });
}

/* Each step is "SECOND PID WHAT". WHAT is a path, "exec", "exit=N", "signal=N", or "command" or "service",
 * which failed after running since that second. 7 is the parent of 70. */
static void play(Diagnosis *d, const char *story) {
        _cleanup_(strv_done) Strv steps = { 0 };

        strv_split(&steps, story, ",");
        STRV_FOREACH(step, &steps) {
                _cleanup_(strv_done) Strv words = { 0 };

                strv_split(&words, *step, " =");
                uint64_t second = strv_get_u64(&words, 0);
                uint32_t pid = (uint32_t) strv_get_u64(&words, 1);
                const char *what = strv_get(&words, 2);
                int number = (int) strv_get_u64(&words, 3);

                if (what[0] == '/')
                        add(d, EVENT_FAILED_CALL, pid, second, what, 0);
                else if (streq(what, "exec"))
                        add(d, EVENT_EXEC, pid, second, NULL, 0);
                else if (STR_IN_SET(what, "exit", "signal"))
                        add(d, EVENT_EXIT, pid, second, NULL,
                            streq(what, "exit") ? W_EXITCODE(number, 0) : number);
                else
                        diagnosis_add_failure(
                                d, streq(what, "command") ? NEED_COMMAND_FAILED : NEED_SERVICE_FAILED,
                                second * SECOND);
        }
}

static char *describe(const Diagnosis *d, bool in_words) {
        _cleanup_(sandbox_done) Sandbox s;
        _cleanup_(report_done) Report report = { 0 };
        Buffer b = { 0 };

        sandbox_init(&s, SCOPE_SYSTEM, KNOWN_SYSTEMD_VERSION);
        FOREACH_CAUSE(cause, d)
                cause_report(*cause, &s, &report);
        FOREACH_FINDING(f, &report) {
                _cleanup_free_ char *message = finding_message(f);

                buffer_addf(&b, "%s%s %s", b.text ? ", " : "", status_to_string(f->status),
                            in_words ? message : f->path);
        }
        return buffer_finish(&b);
}

static void test_needs(void) {
        static const struct {
                const char *name, *story, *wanted;
        } cases[] = {
                { "a process that goes on did not need it", "1 7 /a, 2 7 exit=0", "WARN /a" },
                { "one that fails did", "1 7 /a, 2 7 exit=1", "FAIL /a" },
                { "as did one that crashes", "1 7 /a, 2 7 signal=11", "FAIL /a" },
                { "being stopped is no failure", "1 7 /a, 2 7 signal=15, 1 8 /b, 2 8 exit=143",
                  "WARN /a, WARN /b" },
                { "a failure much later has another cause", "1 7 /a, 60 7 exit=1", "WARN /a" },
                { "as has that of another process", "1 7 /a, 2 8 exit=1, 2 4103 exit=1", "WARN /a" },
                { "or of the next program", "1 7 /a, 1 7 exec, 2 7 exit=1", "WARN /a" },
                { "or of the next process with that PID", "1 7 /a, 1 7 exit=0, 2 7 exit=1", "WARN /a" },
                { "only the last denial counts", "1 7 /a, 2 7 /b, 3 7 exit=1", "WARN /a, FAIL /b" },
                { "even if an earlier one is counted late", "1 7 /a, 3 7 /b, 2 7 /a, 3 7 exit=1",
                  "WARN /a, FAIL /b" },
                { "but lost data counts through the cleaning up", "1 7 /data, 2 7 /b, 3 7 exit=1",
                  "FAIL /data, FAIL /b" },
                { "a kill is a need, and explains the end", "1 7 /a, 2 7 /kill, 2 7 signal=31, 0 0 service",
                  "WARN /a, FAIL /kill" },
                { "a child's kill explains its parent's failure",
                  "1 7 /a, 2 70 /kill, 2 70 signal=31, 2 7 exit=1", "WARN /a, FAIL /kill" },
                { "as does its failure with a denial, for the grandparent too",
                  "1 7 /a, 2 700 /b, 2 700 exit=1, 2 70 exit=1, 2 7 exit=1", "WARN /a, FAIL /b" },
                { "but not one without", "1 7 /a, 2 70 exit=1, 2 7 exit=1", "FAIL /a" },
                { "nor one before the parent's denial", "1 70 /b, 1 70 exit=1, 2 7 /a, 2 7 exit=1",
                  "FAIL /b, FAIL /a" },
                { "of one cause's paths, that is named which the process failed with",
                  "1 7 /proc/a, 1 7 /proc/b, 1 7 exit=1, 2 8 /proc/c", "FAIL /proc/b" },
                { "a swallowed error explains a failure that nothing else does",
                  "1 7 /a, 2 7 exit=0, 0 0 service", "FAIL /a" },
                { "but not one that another denial does", "1 7 /a, 1 8 /b, 2 8 exit=1, 0 0 service",
                  "WARN /a, FAIL /b" },
                { "a denial before COMMAND is not why that failed", "1 7 /a, 6 7 /b, 5 0 command",
                  "WARN /a, FAIL /b" },
                { "unless it came again", "1 7 /a, 6 7 /a, 5 0 command", "FAIL /a" },
                { "what failed no call is not reported",
                  "1 7 /tmp, 1 7 /packet, 1 7 /a, 1 8 /tmp, 2 8 exit=1", "WARN /a" },
                { "nor beside a call that explains a failure", "1 7 /tmp, 1 7 /a, 0 0 command", "FAIL /a" },
                { "alone it is a WARN", "1 7 /tmp, 1 7 /packet, 0 0 service", "WARN /tmp, WARN /packet" },
                { "or a FAIL if it keeps COMMAND out", "1 7 /tmp, 1 0 /packet, 0 0 command",
                  "WARN /tmp, FAIL /packet" },
        };

        FOREACH_ELEMENT(c, cases) {
                _cleanup_(diagnosis_done) Diagnosis d = { 0 };

                play(&d, c->story);
                is(describe(&d, /* in_words= */ false), c->wanted, c->name);
        }
}

static void test_words(void) {
        _cleanup_(diagnosis_done) Diagnosis d = { 0 };

        play(&d, "1 7 /a, 1 8 /a, 2 7 /b, 2 7 exit=1");
        diagnosis_add_event(&d, NULL, &(Event){ .actor.pid = 8, .count = 40, .path = "/a" });
        is(describe(&d, /* in_words= */ true),
           "WARN web could not write /a, 42 times, and went on. If it needs that, add ReadWritePaths=/a., "
           "FAIL web could not write /b. Add ReadWritePaths=/b.",
           "repeats are counted, and only a need is told to be mended");
}

static void test_other_paths(void) {
        _cleanup_(diagnosis_done) Diagnosis d = { 0 };

        play(&d, "1 7 /proc/a, 1 7 /proc/b, 1 7 /proc/a, 1 7 /proc/c, 0 0 command");
        is(describe(&d, /* in_words= */ true),
           "FAIL web could not write /proc/c, 4 times (also /proc/a, /proc/b). Set ProcSubset=all.",
           "if no process failed, any of a cause's paths may be the one");
}

static void test_flood(void) {
        _cleanup_(diagnosis_done) Diagnosis d = { 0 };

        for (uint32_t i = 0; i < 5000; i++) {
                _cleanup_free_ char *path = xformat("/flood/%u", i);

                add(&d, EVENT_FAILED_CALL, i + 1, 1, path, 0);
        }
        ok(d.n_causes < 300 && d.n_causes + d.n_left_out == 5000,
           "a flood of causes is cut off, and counted");

        play(&d, "2 7 /kill");
        ok(d.causes[d.n_causes - 1]->need == NEED_FATAL, "a kill still finds room");
}

static void test_cgroup(void) {
        is(unit_cgroup_path("", "system.slice", "a-b.service"), "/system.slice/a-b.service",
           "a service's cgroup");
        is(unit_cgroup_path("/", "-.slice", "a.service"), "/a.service", "in the root slice");
        is(unit_cgroup_path("/u/user@7.service", "app-a\\x2db.slice", "a-b@c.service"),
           "/u/user@7.service/app.slice/app-a\\x2db.slice/a-b@c.service", "in nested slices of a user");
        is(unit_cgroup_path("", "io-x.slice", "memory.service"), "/_io.slice/io-x.slice/_memory.service",
           "with a controller's name");
}

int main(void) {
        test_needs();
        test_words();
        test_other_paths();
        test_flood();
        test_cgroup();
        return 0;
}
