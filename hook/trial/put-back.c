/* SPDX-License-Identifier: MIT */

/* Undoes a trial from whichever step it had reached. */

#include <unistd.h>

#include "commit.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/gate/gate-record.h"
#include "hook/manager/follower.h"
#include "put-back.h"

char *runtime_drop_in_dir(Scope scope, const char *id) {
        _cleanup_free_ char *units = scope_runtime_unit_dir(scope);

        return xformat("%s/%s.d", units, id);
}

/* 1 if there was one. */
static int remove_drop_in(Scope scope, const char *id) {
        _cleanup_free_ char *path = runtime_drop_in_dir(scope, id);
        _cleanup_closedir_ DIR *dir = opendir(path);
        int found = 0;

        if (dir)
                FOREACH_DIRENT(entry, dir) {
                        if (!endswith(entry->d_name, TRIAL_DROP_IN_NAME))
                                continue;
                        if (unlinkat(dirfd(dir), entry->d_name, 0) < 0)
                                return log_error_errno(errno, "Cannot remove %s/%s: %m", path,
                                                       entry->d_name);
                        found = 1;
                }

        if (found)
                (void) rmdir(path);
        return found;
}

void start_companions(const Session *session, const char *id, const Strv *running) {
        STRV_FOREACH(unit, running)
                if (!streq(*unit, id) && session_unit_activity(session, *unit) == ACTIVITY_STOPPED &&
                    session_reset_failed_unit(session, *unit) >= 0)
                        (void) session_start_unit(session, *unit);
}

static int await_job(const Session *session, const char *id) {
        _cleanup_(unit_state_done) UnitState state = { 0 };
        int r = 0;

        while (r >= 0 && (r = session_unit_state(session, id, UNIT_JOB, &state)) >= 0 && state.job != 0)
                r = session_wait(session, -EBADF);
        return r;
}

static int stop(const Session *session, const char *id) {
        int r = session_stop_unit(session, id, /* replace_job= */ true);

        return r < 0 ? r : await_job(session, id);
}

static int restart(const Session *session, const char *id) {
        _cleanup_(follower_done) Follower follower = { 0 };

        int r = follower_open(session, id, &follower);
        if (r >= 0)
                r = follower_restart(session, &follower);
        while (r >= 0 && follower.job && (follower.awaits_run || !follower.failure))
                r = session_wait(session, -EBADF);
        return r;
}

/* Returns whether the service is as it should be, or an error. */
static int resume(Session *session, const char *id, const Strv *running, bool was_changed) {
        int r = 0;

        if (!strv_contains(running, id))
                r = stop(session, id);
        else if (was_changed || session_unit_activity(session, id) != ACTIVITY_UP)
                r = restart(session, id);

        /* A failure in a trial's sandbox says nothing about the service. */
        if (was_changed && !strv_contains(running, id))
                (void) session_reset_failed_unit(session, id);
        return r < 0 ? r : !strv_contains(running, id) || session_unit_activity(session, id) == ACTIVITY_UP;
}

/* A unit that a link enables is started before the service, and one that loses its link is stopped. */
static int commit_and_reload(Session *session, const char *id, const Commit *commit, Commit *undo) {
        /* A gate that ends with the commit is not lost, as the monitor would otherwise report. */
        gate_record_write(SCOPE_SYSTEM, id, RECORD_ENDED);
        int applied = commit_apply(commit, undo), r = session_reload(session);
        gate_record_write(SCOPE_SYSTEM, id,
                          unit_has_gate(session->bus, id) > 0 ? RECORD_GATED : RECORD_ENDED);

        FOREACH_COMMIT_FILE(file, undo)
                if (file->kind == FILE_LINK && endswith(file->path, SERVICE_SUFFIX))
                        (void) stop(session, path_basename(file->path));
        if (applied < 0 || r < 0)
                return MIN(applied, r);

        FOREACH_COMMIT_FILE(file, commit)
                if (file->kind == FILE_LINK && endswith(file->path, SERVICE_SUFFIX) &&
                    session_start_unit(session, path_basename(file->path)) >= 0)
                        (void) await_job(session, path_basename(file->path));
        return 0;
}

static int resume_with_commit(Session *session, const char *id, const Strv *running, const Commit *commit) {
        _cleanup_(commit_done) Commit undo = { 0 }, redo = { 0 };

        if (commit_and_reload(session, id, commit, &undo) >= 0 &&
            resume(session, id, running, /* was_changed= */ true) > 0)
                return 0;

        log_error("%s cannot be started with its new files, so the old ones are put back.", id);
        int r = commit_and_reload(session, id, &undo, &redo),
            q = resume(session, id, running, /* was_changed= */ true);
        return MIN(r, q);
}

int put_back(Scope scope, const char *id, const Strv *running) {
        _cleanup_(session_done) Session session = { 0 };
        _cleanup_(commit_done) Commit commit = { 0 };

        if (scope == SCOPE_SYSTEM)
                (void) commit_take(id, &commit);

        int was_changed = remove_drop_in(scope, id);
        int r = session_open(scope, &session);
        if (r < 0)
                return r;
        if (was_changed > 0 && commit.n == 0)
                r = session_reload(&session);

        /* Rather stopped than running in a looser sandbox. */
        if (was_changed < 0 || r < 0) {
                (void) stop(&session, id);
                return was_changed < 0 ? was_changed : r;
        }

        r = commit.n > 0 ? resume_with_commit(&session, id, running, &commit) :
                           resume(&session, id, running, was_changed);
        start_companions(&session, id, running);
        return MIN(r, 0);
}
