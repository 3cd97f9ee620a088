/* SPDX-License-Identifier: MIT */

/* The steps that a proposal, --apply and --revert share. */

#include <unistd.h>

#include "generator/lib/policy/opt-in.h"
#include "hook/cli/exercise/target.h"
#include "job.h"

void job_done(Job *j) {
        live_trial_done(&j->trial);
        candidate_done(&j->candidate);
        hardening_done(&j->earlier);
        usage_done(&j->usage);
        exercise_done(&j->exercise);
}

int job_open(Job *j, const Options *options) {
        Exercise *e = &j->exercise;
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_free_ char *why = NULL;

        int r = target_find_service(&e->session, j->result->unit, &j->result->unit);
        if (r < 0)
                return r;

        j->id = j->result->unit;
        unit_tree_find(&e->session.tree, j->id, &sources);
        j->result->path = TAKE(sources.fragment);

        r = follower_open(&e->session, j->id, &e->follower);

        /* The guard is also the lock. */
        if (r >= 0 && (options->apply || options->revert))
                r = live_trial_begin(&e->session, j->id, &j->trial);
        if (r < 0)
                return r;

        _cleanup_free_ char *path = hardening_path(j->id);
        r = hardening_read(path, &j->earlier, &why);
        if (r < 0)
                return log_error_errno(r, "%s", why);

        j->is_hardened = j->earlier.drop_in && access(j->earlier.drop_in, F_OK) >= 0;
        return 0;
}

int job_commit(Job *j, const Commit *commit) {
        int r = commit_stage(commit, j->id);
        if (r < 0)
                return r;

        while ((r = live_trial_end(&j->trial)) == -EINTR)
                log_info("It is too late to stop. %s is making the change.", j->trial.guard);
        return r < 0 ? r : commit_is_applied(commit);
}

void job_await_service(Job *j) {
        Exercise *e = &j->exercise;

        e->error = 0;
        if (!strv_contains(&j->trial.running, j->id))
                return;

        if (e->watch.cgroup)
                exercise_await_quiet(e, /* is_starting= */ true);
        if (e->error >= 0 && session_unit_activity(&e->session, j->id) != ACTIVITY_UP)
                job_remark(j, STATUS_FAIL, CODE_LEFT_STOPPED,
                           "the service was running, and now does not start");
}

void job_remark(Job *j, Status status, Code code, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        report_addv(&j->result->report,
                    &(Finding){ .status = status, .code = code, .name = "harden", .directive = KEY_OPT_IN },
                    format, ap);
        va_end(ap);
}
