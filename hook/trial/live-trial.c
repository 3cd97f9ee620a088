/* SPDX-License-Identifier: MIT */

/* Notes what is running, starts the guard, and writes the trial's drop-in. */

#include <inttypes.h>
#include <sys/socket.h>
#include <unistd.h>

#include "commit.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/gate/gate.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/manager/guard.h"
#include "hook/manager/other-user.h"
#include "live-trial.h"
#include "own-program.h"
#include "put-back.h"
#include "temporary-unit.h"

#define CONF_SUFFIX ".conf"

char *drop_in_name_sorting_last(const UnitTree *tree, const char *id, const char *name) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        const char *last = "";

        unit_tree_find(tree, id, &sources);
        STRV_FOREACH(path, &sources.drop_ins)
                if (!path_is_gate(*path) && !endswith(*path, TRIAL_DROP_IN_NAME) &&
                    !endswith(*path, "/" DROP_IN_NAME))
                        last = path_basename(*path);

        /* "_" sorts after the dot. */
        return strcmp(last, name) < 0 ?
                xstrdup(name) :
                xformat("%.*s_%s", (int) (strlen(last) - strlen(CONF_SUFFIX)), last, name);
}

static int add_if_running(const Session *session, const char *unit, bool or_starting, Strv *running) {
        _cleanup_(unit_state_done) UnitState state = { 0 };

        if (strv_contains(running, unit))
                return 0;

        int r = session_unit_state(session, unit, UNIT_ACTIVE_STATE, &state);
        if (r >= 0 &&
            (state.active_state == ACTIVE_STATE_ACTIVE || state.active_state == ACTIVE_STATE_RELOADING ||
             (or_starting && state.active_state == ACTIVE_STATE_ACTIVATING)))
                strv_add(running, unit);
        return r;
}

/* A restart that fails leaves the units stopped that require the service, and can fail its socket. */
static int list_running(const Session *session, const char *id, Strv *ret) {
        const char *unit = id;

        int r = add_if_running(session, id, /* or_starting= */ true, ret);
        for (size_t next = ret->n; r >= 0; unit = ret->items[next++]) {
                _cleanup_(strv_done) Strv dependents = { 0 };

                r = session_list_dependents(session, unit, &dependents);
                for (size_t i = 0; i < dependents.n && r >= 0; i++)
                        r = add_if_running(session, dependents.items[i], /* or_starting= */ false, ret);
                if (next == ret->n)
                        break;
        }
        return r;
}

int live_trial_begin(Session *session, const char *id, LiveTrial *ret) {
        _cleanup_free_ char *description = xformat("Put %s back after a trial", id);
        _cleanup_(strv_done) Strv command = { 0 };
        _cleanup_(commit_done) Commit stale = { 0 };

        *ret = (LiveTrial){ .session = session,
                            .id = id,
                            .guard = xformat(TEMPORARY_PREFIX "guard_%016" PRIx64 SERVICE_SUFFIX,
                                             hash_string(HASH_INIT, id)),
                            .guard_fd = -EBADF };

        int r = list_running(session, id, &ret->running);
        if (r < 0)
                return r;

        strv_consume(&command, find_own_program("hook"));
        strv_add(&command, PUT_BACK_OPTION);
        strv_consume(&command, scope_runtime_dir(session->scope));
        strv_add(&command, id);
        STRV_FOREACH(unit, &ret->running)
                strv_add(&command, *unit);

        other_user_enter();
        r = RET_NERRNO(access(*command.items, X_OK));
        other_user_leave();
        if (r < 0)
                return log_error_errno(r, "Cannot run %s: %m. Install " PROGRAM_NAME " again.",
                                       *command.items);

        r = ret->guard_fd = guard_start(session,
                                        &(Guard){ .name = ret->guard,
                                                  .description = description,
                                                  .subject = id,
                                                  .command = &command });
        if (r == -EEXIST)
                return log_error_errno(r, "Another trial of %s is under way, or is being undone by %s.", id,
                                       ret->guard);

        /* A guard that never got to run may have left one. */
        if (r >= 0 && session->scope == SCOPE_SYSTEM)
                (void) commit_take(id, &stale);
        return MIN(r, 0);
}

static int write_drop_in(LiveTrial *t, const char *text) {
        _cleanup_free_ char *units = scope_runtime_unit_dir(t->session->scope);

        if (!t->drop_in) {
                _cleanup_free_ char *dir = runtime_drop_in_dir(t->session->scope, t->id),
                                    *name = drop_in_name_sorting_last(&t->session->tree, t->id,
                                                                      TRIAL_DROP_IN_NAME);

                t->drop_in = path_join(dir, name);
        }

        int r = touch_directory(units);
        return r < 0 ? r : write_file(t->drop_in, text);
}

int live_trial_load(LiveTrial *t, const char *text) {
        int r = session_unit_activity(t->session, t->guard);
        if (r < 0)
                return r;
        if (r != ACTIVITY_UP)
                return log_error_errno(ECANCELED, "%s was stopped, which ends the trial.", t->guard);

        other_user_enter();
        r = write_drop_in(t, text);
        other_user_leave();
        if (r < 0)
                return log_error_errno(r, "Cannot write %s: %m", t->drop_in);

        return session_reload(t->session);
}

int live_trial_end(LiveTrial *t) {
        int r;

        /* Unlike close(), this also works while a child has a copy. */
        (void) shutdown(t->guard_fd, SHUT_WR);

        while ((r = session_unit_activity(t->session, t->guard)) > ACTIVITY_STOPPED) {
                if (signals_take())
                        return -EINTR;
                if ((r = session_wait(t->session, -EBADF)) < 0)
                        return r;
        }

        if (r >= 0 && t->drop_in && access(t->drop_in, F_OK) >= 0)
                return log_error_errno(EIO, "%s was not removed. The journal of %s says why.", t->drop_in,
                                       t->guard);
        return r;
}

void live_trial_done(LiveTrial *t) {
        if (t->guard)
                closep(&t->guard_fd);
        free(t->guard);
        free(t->drop_in);
        strv_done(&t->running);
}
