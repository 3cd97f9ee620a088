/* SPDX-License-Identifier: MIT */

/* What the watcher logs and keeps of a denial, when that is mended, and what "status" makes of it. */

#include <ftw.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "hook/cli/status/denials.h"
#include "hook/watch/event-text.h"
#include "hook/watcher/keep.h"
#include "hook/watcher/settings.h"
#include "tap.h"

#define DENIALS_FILE STORE_DIR "/a.service" DENIALS_SUFFIX
#define COUNTS_FILE WATCHER_RUNTIME_DIR "/a.service" COUNTS_SUFFIX

static char root[] = "/tmp/test-watcher-XXXXXX";
static KeptDenials kept;
static KeptNews news;
static Sandbox sandbox;
static Policy policy;

static void use_settings(const char *lines) {
        _cleanup_free_ char *whole = xformat("[Service]\n%s\n", lines);
        _cleanup_(unit_text_done) UnitText text = { 0 };

        sandbox_done(&sandbox);
        policy_done(&policy);
        unit_text_parse(&text, "a.service", whole, strlen(whole));
        sandbox_from_text(&text, &(UnitContext){ .name = "a.service", .version = KNOWN_SYSTEMD_VERSION },
                          &sandbox);
        policy_parse(&text, &policy);
}

static void begin(const char *lines) {
        kept_denials_done(&kept);
        kept_news_done(&news);
        use_settings(lines);
}

/* "LOGGED... / STANDING...", after a way through the file. A remark is a "*". */
static char *outcome(void) {
        _cleanup_free_ char *path = path_join(root, DENIALS_FILE), *why = NULL;
        _cleanup_(report_done) Report report = { 0 };
        Buffer b = { 0 };

        (void) kept_denials_write(path, &kept);
        kept_denials_done(&kept);
        if (kept_denials_read(path, &kept, &why) < 0)
                return TAKE(why);

        FOREACH_FINDING(f, &news.findings)
                buffer_addf(&b, "%s ", status_to_string(f->status));
        buffer_add(&b, news.remarks.n > 0 ? "* /" : "/");
        kept_news_done(&news);

        kept_denials_report(&kept, &policy, &report);
        FOREACH_FINDING(f, &report)
                buffer_addf(&b, " %s", status_to_string(f->status));
        return buffer_finish(&b);
}

static Evidence *no_evidence(_unused_ const Actor *actor, _unused_ void *userdata) {
        return &evidence_none;
}

static char *run_with(const char *lines, bool is_new_run) {
        use_settings(lines);
        keep_unmended(&kept,
                      &(InForce){ .unit = "a.service",
                                  .sandbox = &sandbox,
                                  .is_new_run = is_new_run,
                                  .outside_for = no_evidence },
                      &news);
        return outcome();
}

static char *restart_with(const char *lines) {
        return run_with(lines, /* is_new_run= */ true);
}

static char *blame(Event e) {
        _cleanup_(diagnosis_done) Diagnosis d = { 0 };
        _cleanup_free_ char *text = event_format(&e);

        diagnosis_add_event(
                &d, &(Blame){ .unit = "a.service", .sandbox = &sandbox, .outside = &evidence_none }, &e);
        FOREACH_CAUSE(cause, &d)
                keep_sighting(&kept, &(Sighting){ .cause = *cause, .event = text, .sandbox = &sandbox },
                              &news);
        return outcome();
}

static char *kill_for_sync(void) {
        return blame((Event){
                .kind = EVENT_KILLED_CALL, .call = SYS_sync, .by_filter = true, .actor.name = "a" });
}

/* The rules find nothing in its event, as after a change on the host. */
static void add_write(const char *dir, Harm harm, Need need, bool service_failed) {
        _cleanup_(denials_done) Denials denials = { 0 };
        _cleanup_free_ char *event = event_format(&(Event){ .call = -1 });
        Denial *denial = denials_add(&denials, CODE_CALL_FILTERED, DIRECTIVE_protect_system,
                                     /* item= */ NULL, "could not write to %s", dir);

        denial->harm = harm;
        denial->is_granted = streq(dir, "/granted");
        if (!denial->is_granted)
                denial_add_change(denial, CHANGE_ALLOW, "ReadWritePaths", dir);
        keep_sighting(
                &kept,
                &(Sighting){ .cause = &(Cause){ .denial = *denial, .process = (char *) "a", .need = need },
                             .event = harm == HARM_FATAL ? NULL : event,
                             .sandbox = &sandbox,
                             .service_failed = service_failed },
                &news);
}

static char *deny_write(Harm harm, Need need, bool service_failed) {
        add_write("/srv/a", harm, need, service_failed);
        return outcome();
}

static char *good_run(void) {
        keep_after_good_run(&kept, &news);
        return outcome();
}

static void test_kill(void) {
        begin("SystemCallFilter=~sync");
        is(kill_for_sync(), "FAIL / FAIL", "a kill is logged, and stands");
        is(kill_for_sync(), "/ FAIL", "it is logged once");
        is(good_run(), "/ FAIL", "a good run does not mend it");
        is(restart_with("SystemCallFilter=~sync\nPrivateTmp=yes"), "/ FAIL", "nor does an unrelated edit");
        is(restart_with("SystemCallFilter=~sync mount"), "/ FAIL", "or one of the filter that still kills");
        is(restart_with("SystemCallFilter=~@sync"), "/ FAIL", "in whatever words");
        is(run_with("SystemCallFilter=~mount", /* is_new_run= */ false), "/ FAIL",
           "or a fix that the service does not run with");
        is(restart_with("SystemCallFilter=~sync\nX-SandboxCheckIgnore=SystemCallFilter"), "/ WARN",
           "a waiver makes it a WARN");
        is(restart_with("SystemCallFilter=~sync"), "/ FAIL", "for as long as it is there");
        is(restart_with("SystemCallFilter=~mount"), "* /", "a filter that allows the call mends it");

        use_settings("SystemCallFilter=~sync");
        is(kill_for_sync(), "FAIL / FAIL", "if it comes back, it is logged again");
        is(restart_with("SystemCallFilter=~sync\nSystemCallErrorNumber=EPERM"), "* /",
           "a filter that gives an error kills no more");
}

static void test_limit(void) {
        begin("MemoryMax=32M");
        is(blame((Event){ .kind = EVENT_OOM_KILL, .call = -1, .by_own_limit = true }), "FAIL / FAIL",
           "a kill for lack of memory stands");
        is(restart_with("MemoryMax=32M\nTasksMax=5"), "/ FAIL", "another limit does not mend it");
        is(restart_with("MemoryMax=16M"), "/ FAIL", "nor does a lower one");
        is(run_with("MemoryMax=48M", /* is_new_run= */ false), "* /", "a higher one does, with no restart");
}

static void test_needs(void) {
        begin("ProtectSystem=strict");
        is(deny_write(HARM_POSSIBLE, NEED_NONE, false), "/", "what failed no call is no news");
        is(deny_write(HARM_FAILED_CALL, NEED_NONE, false), "WARN / WARN", "a handled denial is a WARN");
        is(deny_write(HARM_FAILED_CALL, NEED_PROCESS_FAILED, false), "FAIL / WARN",
           "a helper's failure is logged, and leaves the service green");
        is(deny_write(HARM_FAILED_CALL, NEED_NONE, false), "/ WARN",
           "a FAIL does not go back to be logged as a WARN");
        is(deny_write(HARM_FAILED_CALL, NEED_PROCESS_FAILED, true), "/ FAIL",
           "the service's own failure stands");
        is(good_run(), "/ WARN", "until it runs again");
        is(deny_write(HARM_LOST_DATA, NEED_NONE, false), "/ FAIL",
           "lost data stands though the process went on");
        is(good_run(), "/ FAIL", "also after a good run");
        is(restart_with("NoNewPrivileges=yes\nProtectSystem=strict"), "/ FAIL",
           "a change on the host and an unrelated edit do not mend it");
        is(restart_with("ProtectSystem=strict\nStateDirectory=a"), "* /", "a directory of its own can");

        begin("ProtectSystem=strict");
        is(deny_write(HARM_FATAL, NEED_FATAL, true), "FAIL / FAIL", "a start that systemd gave up stands");
        is(restart_with("ProtectSystem=strict"), "/ FAIL", "also at the next try");
        is(good_run(), "* /", "until one works");

        add_write("/granted", HARM_LOST_DATA, NEED_NONE, false);
        is(good_run(), "FAIL / FAIL", "a write that the mounts missed stands");
        is(restart_with("ProtectSystem=strict"), "* /", "and is asked again at a restart, with no edit");
}

static void test_flood(void) {
        begin("ProtectSystem=strict");
        for (unsigned i = 0; i < 1000; i++) {
                _cleanup_free_ char *dir = xformat("/srv/%u", i);

                add_write(dir, HARM_FAILED_CALL, i % 2 ? NEED_NONE : NEED_PROCESS_FAILED, false);
        }
        ok(news.findings.n_findings == KEPT_PER_DIRECTIVE && kept.n == KEPT_PER_DIRECTIVE,
           "of a flood, only the first causes are logged and kept");
        is(strv_join(&news.remarks, "|"),
           "No more minor denials by ProtectSystem= are logged until some of these 20 are mended.",
           "one line says so");

        add_write("/var/lib/a", HARM_LOST_DATA, NEED_NONE, false);
        ok(kept.n == KEPT_PER_DIRECTIVE + 1, "lost data still finds room");
}

/* "EXIT FAILS/WARNS NOTE..." */
static char *status(bool is_running) {
        _cleanup_(results_done) Results results = { 0 };
        Result *result = results_add(&results, "a.service");
        Buffer b = { 0 };

        denials_find(root, &(WatcherUnit){ .name = (char *) "w", .is_running = is_running }, &policy,
                     result);
        buffer_addf(&b, "%d %u/%u", result_exit_status(result), (unsigned) result->denied.n_fail,
                    (unsigned) result->denied.n_warn);
        FOREACH_NOTE(note, result)
                buffer_addf(&b, " %s%s", notes[note].name,
                            strpbrk(result->notes[note], "\n\x1b") ? " (raw)" : "");
        return buffer_finish(&b);
}

static void test_status_as_other_user(const char *path, const char *counts) {
        bool is_root = geteuid() == 0;

        if (chmod(path, 0) < 0 || (is_root && seteuid(65534) < 0))
                abort();
        is(status(true), "1 1/1 denied denial-handled",
           "a user who cannot read the denials gets their number");
        if ((is_root && seteuid(0) < 0) || unlink(counts) < 0 || (is_root && seteuid(65534) < 0))
                abort();
        is(status(true), "2 0/0 denials-unknown", "and without that, no all-clear");
        if ((is_root && seteuid(0) < 0) || chmod(path, 0600) < 0)
                abort();
}

static void test_status(void) {
        _cleanup_free_ char *path = path_join(root, DENIALS_FILE), *counts = path_join(root, COUNTS_FILE),
                            *sample_path = path_join(getenv("HOST_TESTS"), "stored/version-1.denials");
        _cleanup_(buffer_done) Buffer sample = { 0 };

        begin("ProtectSystem=strict");
        (void) unlink(path);
        is(status(true), "0 0/0", "with no denials, all is well");
        is(status(false), "0 0/0 not-watched", "a watcher that does not run is noted");

        free(deny_write(HARM_FAILED_CALL, NEED_NONE, false));
        is(status(true), "0 0/1 denial-handled", "a WARN leaves it green");

        add_write("/var/lib/a\ndenial=\x1b[2J\"", HARM_LOST_DATA, NEED_NONE, false);
        is(outcome(), "FAIL / WARN FAIL", "a hostile name adds no line to the file");
        is(status(false), "1 1/1 denied denial-handled not-watched",
           "a FAIL gives 1, also while the watcher is down");

        (void) denial_counts_write(counts, &(DenialCounts){ .n_fail = 1, .n_warn = 1 });
        test_status_as_other_user(path, counts);

        (void) write_file(path, "systemd-sandbox-check-denials=1\n");
        is(status(true), "2 0/0 denials-unknown", "a damaged file gives 2");
        (void) denial_counts_write(counts, &(DenialCounts){ .n_fail = 1, .is_partial = true });
        is(status(true), "1 1/0 denied denials-unknown",
           "but does not hide what the watcher has seen since");
        (void) unlink(counts);

        (void) read_file(sample_path, &sample);
        (void) write_file(path, sample.text ?: "");
        is(status(true), "1 1/1 denied denial-handled", "a file of version 1 opens");
}

static void put(const char *name, const char *link_target) {
        _cleanup_free_ char *path = path_join(root, name);

        if ((link_target ? symlink(link_target, path) : write_file(path, "[Service]\n")) < 0)
                abort();
}

static void test_names(void) {
        static const char *const names[][2] = {
                { "my-web", "my-web.service" },
                { "my-web.service", "my-web.service" },
                { "my\\x2dweb", "my-web.service" },
                { "www", "my-web.service" },
                { "db@17-main", "db@17-main.service" },
                { "db@", "none" },
                { "typo", "none" },
                { "my-web.socket", "none" },
        };
        _cleanup_(strv_done) Strv dirs = { 0 }, running = { 0 };
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };
        _cleanup_(watchers_done) Map watchers = { 0 };

        put("units/my-web.service", NULL);
        put("units/db@.service", NULL);
        put("units/www.service", "my-web.service");
        put("units/multi-user.target.wants/" WATCHER_PREFIX "db@1.service", NULL);
        put("units/multi-user.target.wants/" WATCHER_PREFIX "my-web.service", NULL);
        put("units/multi-user.target.wants/" WATCHER_PREFIX "typo.service", NULL);
        strv_add(&dirs, "/units");
        unit_tree_scan(&tree, root, &dirs, TREE_WHOLE);

        FOREACH_ELEMENT(name, names) {
                _cleanup_free_ char *description =
                        xformat("the instance %s watches %s", (*name)[0], (*name)[1]);

                is(watched_service(&tree, (*name)[0]) ?: xstrdup("none"), (*name)[1], description);
        }

        strv_split(&running, "db@2.service " WATCHER_PREFIX "www.service", " ");
        watchers_find(&tree, &running, &watchers);
        const WatcherUnit *web = map_get(&watchers, "my-web.service"),
                          *db = map_get(&watchers, "db@1.service");
        ok(watchers.n == 2 && web && web->is_running && db && !db->is_running,
           "a service is watched if a watcher runs or is enabled for it");
}

static void test_newcomers(void) {
        static const struct {
                EventKind kind;
                uint32_t pid, parent;
                bool is_newcomer;
                const char *description;
        } steps[] = {
                { EVENT_EXEC, 10, 1, false, "the main process keeps its settings when it executes" },
                { EVENT_FAILED_CALL, 11, 10, false, "as its children do" },
                { EVENT_EXEC, 20, 1, true, "a command after a reload has the new ones" },
                { EVENT_FAILED_CALL, 21, 20, true, "as its children do" },
                { EVENT_EXIT, 21, 20, true, "to their end" },
                { EVENT_FAILED_CALL, 21, 10, false, "after which the number may be anyone's" },
        };
        StartSettings start = { .are_kept = true };

        FOREACH_ELEMENT(step, steps)
                ok(start_settings_is_newcomer(
                           &start,
                           &(Event){ .kind = step->kind,
                                     .actor = { .pid = step->pid, .parent = step->parent } },
                           10) == step->is_newcomer,
                   step->description);
}

static int remove_one(const char *path, _unused_ const struct stat *st, _unused_ int type,
                      _unused_ struct FTW *ftw) {
        return remove(path);
}

int main(void) {
        umask(0022);
        if (!mkdtemp(root) || chmod(root, 0755) < 0)
                return EXIT_FAILURE;
        FOREACH_STRING(name, "/var/x", "/var/lib/x", STORE_DIR "/x", "/run/x", WATCHER_RUNTIME_DIR "/x")
                put(name, NULL);

        test_kill();
        test_limit();
        test_needs();
        test_flood();
        test_status();
        test_names();
        test_newcomers();

        return nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS) != 0;
}
