/* SPDX-License-Identifier: MIT */

/* The life of a temporary unit: its files, its job, and its removal, also after a signal or a kill. */

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/lib/basic/clock.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/gate/plan-store.h"
#include "temporary-unit.h"

#define STOP_SECONDS 30

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };

void signals_hold(SignalHold *hold) {
        sigset_t set;

        sigemptyset(&set);
        FOREACH_ELEMENT(number, ending_signals) {
                struct sigaction action;

                /* A blocked signal is queued even if it is ignored, as under nohup. */
                if (sigaction(*number, NULL, &action) >= 0 && action.sa_handler != SIG_IGN)
                        sigaddset(&set, *number);
        }
        (void) sigprocmask(SIG_BLOCK, &set, &hold->before);
}

void signals_release(SignalHold *hold) {
        (void) sigprocmask(SIG_SETMASK, &hold->before, NULL);
}

void signals_block(void) {
        SignalHold hold;

        /* A shell ignores it for a job in the background, and "kill -INT" must end that watch too. */
        (void) signal(SIGINT, SIG_DFL);
        signals_hold(&hold);
}

bool signals_take(void) {
        bool has_come = false;
        sigset_t set;

        sigemptyset(&set);
        FOREACH_ELEMENT(number, ending_signals)
                sigaddset(&set, *number);
        while (sigtimedwait(&set, NULL, &(struct timespec){ 0 }) > 0)
                has_come = true;
        return has_come;
}

static bool is_interrupted(void) {
        sigset_t pending;

        (void) sigpending(&pending);
        FOREACH_ELEMENT(number, ending_signals)
                if (sigismember(&pending, *number) > 0)
                        return true;
        return false;
}

void temporary_unit_init(TemporaryUnit *unit, const Session *session, const char *original) {
        static unsigned counter;

        *unit = (TemporaryUnit){ .session = session,
                                 .stem = xformat(TEMPORARY_PREFIX "%d_%u", getpid(), ++counter) };
        unit->name = xformat("%s%s", unit->stem, strchr(original, '@') ?: SERVICE_SUFFIX);
}

static int shadow_drop_ins(const TemporaryUnit *unit) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        int r = 0;

        unit_tree_find(&unit->session->tree, unit->name, &sources);
        for (size_t i = 0; i < sources.drop_ins.n && r >= 0; i++) {
                _cleanup_free_ char *path =
                        xformat("%s.d/%s", unit->path, path_basename(sources.drop_ins.items[i]));

                r = write_file(path, "# The unit has the harmless part of this drop-in already.\n");
        }
        return r;
}

static int write_unit(TemporaryUnit *unit, const char *text, bool secret) {
        _cleanup_free_ char *dir = scope_runtime_unit_dir(unit->session->scope);

        if (mkdir(dir, 0755) < 0 && errno != EEXIST)
                return negative_errno();

        _cleanup_free_ char *path = path_join(dir, unit->name);
        _cleanup_close_ int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, secret ? 0600 : 0644);
        if (fd < 0)
                return negative_errno();
        unit->path = TAKE(path);

        int r = write_all(fd, text, strlen(text));
        if (r >= 0)
                r = shadow_drop_ins(unit);
        return r < 0 ? r : touch_directory(dir);
}

int temporary_unit_write(TemporaryUnit *unit, const char *text, bool secret) {
        int r = write_unit(unit, text, secret);

        return r < 0 ? log_error_errno(r, "Cannot write the temporary unit %s: %m", unit->name) : 0;
}

/* One could have commands in it. */
static int refuse_new_drop_ins(const TemporaryUnit *unit) {
        _cleanup_(unit_state_done) UnitState state = { 0 };

        int r = session_unit_state(unit->session, unit->name, UNIT_DROP_IN_PATHS, &state);
        if (r < 0)
                return r;

        STRV_FOREACH(path, &state.drop_ins)
                if (!startswith(*path, unit->path))
                        return log_error_errno(
                                EBUSY, "%s has just appeared, and applies to all services. Try again.",
                                *path);
        return 0;
}

static int explain_refused_start(const TemporaryUnit *unit, int error) {
        _cleanup_(unit_state_done) UnitState state = { 0 };

        if (session_unit_state(unit->session, unit->name, UNIT_LOAD_STATE, &state) < 0 ||
            streq(state.load_state, "loaded"))
                return error;
        return log_error_errno(ENOEXEC,
                               "systemd does not load a unit with these settings (%s). "
                               "\"systemd-analyze verify\" tells why.",
                               state.load_state);
}

int temporary_unit_start(TemporaryUnit *unit) {
        int r = refuse_new_drop_ins(unit);
        if (r < 0)
                return r;
        if (is_interrupted())
                return -EINTR;

        r = session_watch_job(unit->session, unit->name, &unit->job);
        if (r < 0)
                return r;

        unit->started = true;
        r = session_start_unit(unit->session, unit->name);
        return r < 0 ? explain_refused_start(unit, r) : 0;
}

static void drain(int fd, Buffer *output) {
        char chunk[4096];

        for (ssize_t n; (n = read(fd, chunk, sizeof(chunk))) > 0;)
                buffer_add_bytes(output, chunk, (size_t) n);
}

int temporary_unit_collect(TemporaryUnit *unit, unsigned seconds, int output_fd, Buffer *output) {
        uint64_t deadline = now_msec() + seconds * UINT64_C(1000);

        while (unit->job.state == JOB_PENDING) {
                if (now_msec() >= deadline)
                        return -ETIMEDOUT;

                int r = session_wait(unit->session, output_fd);
                if (r < 0)
                        return r;
                if (is_interrupted())
                        return -EINTR;
                drain(output_fd, output);
        }

        unit->ended_well = unit->job.state == JOB_DONE;
        return 0;
}

int temporary_unit_wait(const TemporaryUnit *unit, unsigned seconds, UnitState *ret_state) {
        uint64_t deadline = now_msec() + seconds * UINT64_C(1000);

        for (;;) {
                int r = session_wait(unit->session, -EBADF);
                if (r < 0)
                        return r;
                if (is_interrupted())
                        return -EINTR;

                r = session_unit_state(unit->session, unit->name, UNIT_JOB | UNIT_SUB_STATE, ret_state);
                if (r < 0)
                        return r;

                SubState now = ret_state->sub_state;
                if (ret_state->job == 0 &&
                    (now == SUB_STATE_DEAD || now == SUB_STATE_EXITED || now == SUB_STATE_FAILED))
                        return 0;
                if (now_msec() >= deadline)
                        return -ETIMEDOUT;
        }
}

char *temporary_unit_describe_end(const TemporaryUnit *unit) {
        _cleanup_(unit_state_done) UnitState state = { 0 };

        (void) session_unit_state(unit->session, unit->name,
                                  UNIT_RESULT | UNIT_EXEC_MAIN_CODE | UNIT_EXEC_MAIN_STATUS, &state);

        int status = (int) state.main_status;
        if (state.main_code == CLD_EXITED)
                return xformat("exit status %d", status);
        if (state.main_code == CLD_KILLED || state.main_code == CLD_DUMPED)
                return sigabbrev_np(status) ? xformat("signal %s", sigabbrev_np(status)) :
                                              xformat("signal %d", status);
        return xformat("result \"%s\"", state.result);
}

static void stop(const TemporaryUnit *unit) {
        uint64_t deadline = now_msec() + STOP_SECONDS * UINT64_C(1000);

        if (session_unit_activity(unit->session, unit->name) > ACTIVITY_STOPPED &&
            session_stop_unit(unit->session, unit->name, /* replace_job= */ true) >= 0)
                while (session_unit_activity(unit->session, unit->name) > ACTIVITY_STOPPED &&
                       now_msec() < deadline)
                        (void) session_wait(unit->session, -EBADF);

        (void) session_reset_failed_unit(unit->session, unit->name);
}

static void remove_files(const TemporaryUnit *unit) {
        _cleanup_free_ char *drop_ins = xformat("%s.d", unit->path);
        _cleanup_closedir_ DIR *dir = opendir(drop_ins);

        /* The main file goes first, so that the unit is never there without its shadows. */
        (void) unlink(unit->path);
        if (dir)
                FOREACH_DIRENT(entry, dir)
                        (void) unlinkat(dirfd(dir), entry->d_name, 0);
        (void) rmdir(drop_ins);
}

void temporary_unit_done(TemporaryUnit *unit) {
        job_watch_done(&unit->job);
        if (unit->started && !unit->ended_well)
                stop(unit);
        if (unit->path)
                remove_files(unit);

        if (unit->stem)
                FOREACH_STRING(suffix, "", SUFFIX_OUTPUT, SUFFIX_PROBE_BIND, SUFFIX_PLAN_BIND) {
                        _cleanup_free_ char *name = xformat("%s%s", unit->stem, suffix);

                        plan_store_remove(unit->session->scope, name);
                }

        free(unit->stem);
        free(unit->name);
        free(unit->path);
        *unit = (TemporaryUnit){ 0 };
}

void temporary_units_sweep(const Session *session) {
        MAP_FOREACH(entry, &session->tree.entries) {
                _cleanup_free_ char *dir = scope_runtime_unit_dir(session->scope),
                                    *path = path_join(dir, entry->key);
                const char *rest = startswith(entry->key, TEMPORARY_PREFIX);
                pid_t owner = rest ? (pid_t) strtol(rest, NULL, 10) : 0;

                if (owner <= 0 || !streq(entry->value, path) || kill(owner, 0) >= 0 || errno != ESRCH)
                        continue;

                temporary_unit_done(&(TemporaryUnit){ .session = session,
                                                      .stem = service_name_prefix(entry->key),
                                                      .name = xstrdup(entry->key),
                                                      .path = TAKE(path),
                                                      .started = true });
        }
}
