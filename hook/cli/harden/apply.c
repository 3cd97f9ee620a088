/* SPDX-License-Identifier: MIT */

/* Widens the sandbox round by round. Whatever ends it early, the guard puts everything back. */

#include "apply.h"
#include "generator/lib/policy/opt-in.h"
#include "hook/cli/exercise/restart.h"
#include "hook/journal/journal-entries.h"
#include "hook/trial/temporary-unit.h"
#include "install.h"
#include "propose.h"

#define TRIALS_MAX 10
#define COMMAND_GRACE_MSEC 60000
#define COMMAND_SLOWDOWN_MAX 10

static int run_round(Job *j, bool with_stop) {
        Exercise *e = &j->exercise;

        diagnosis_done(&e->watch.diagnosis);
        e->tries_reload = !j->earlier.reload_failure;
        e->tries_stop = with_stop;

        int r = exercise_after_restart(e, &j->trial, /* is_first= */ false);
        return r < 0 ? r : e->error;
}

/* A oneshot that has ended has been through its stop. */
static bool needs_stop(const Job *j) {
        return !streq(j->exercise.follower.type, "oneshot") ||
                unit_text_is_true(&j->candidate.before, "RemainAfterExit");
}

static char *describe_failure(const Job *j) {
        const Exercise *e = &j->exercise;
        const Follower *f = &e->follower;

        if (!e->ran)
                return xstrdup("the service did not start");
        if (e->symptoms.unfinished && !j->outlasts_duration)
                return xformat("%s did not finish", e->symptoms.unfinished);
        if (!e->symptoms.failure ||
            (e->command.status == 0 && !follower_failure(f) && !f->job && f->stop_failure &&
             streq(f->stop_failure, j->earlier.stop_failure ?: "")))
                return NULL;
        return xstrdup(e->symptoms.failure);
}

static int watch_without_sandbox(Job *j, char **ret_why_failed) {
        Exercise *e = &j->exercise;
        Hardening *usual = &j->earlier;
        const bool with_stop = e->follower.state.active_state != ACTIVE_STATE_ACTIVE && needs_stop(j);

        log_info("Restarting %s as it is, to watch its stop, its start, its work%s.", j->id,
                 e->follower.can_reload ? " and a reload" : "");
        replace_string(&usual->reload_failure, NULL);
        int r = run_round(j, with_stop);
        if (r < 0)
                return r;

        j->outlasts_duration = e->seconds > 0 && e->symptoms.unfinished;
        replace_string(&usual->stop_failure,
                       e->follower.stop_failure ? xstrdup(e->follower.stop_failure) : NULL);
        if (e->saw_reload && (usual->reload_failure = describe_failure(j))) {
                log_warning(
                        "Even without a sandbox, %s. Restarting it, and leaving out the reload from now on.",
                        usual->reload_failure);
                r = run_round(j, with_stop);
                if (r < 0)
                        return r;
        }
        note_round(j, /* saw_stop= */ true);

        _cleanup_free_ char *failure = describe_failure(j);
        if (!failure)
                return propose(j);

        *ret_why_failed = xformat("even without a new sandbox, %s", failure);
        return 0;
}

static void show_new_exceptions(const Exceptions *now, const Exceptions *before) {
        FOREACH_ARRAY(x, now->items, now->n)
                if (!exceptions_find(before, x->kind, x->item))
                        log_info("Making an exception for %s: it %s.", x->item, x->reason);
}

/* Returns whether the sandbox has to be wider. */
static bool widen(Job *j) {
        _cleanup_(exceptions_done) Exceptions before = { 0 };
        _cleanup_(report_done) Report refusal = { 0 };
        Exercise *e = &j->exercise;
        Candidate *c = &j->candidate;

        exceptions_add_all(&before, &c->exceptions);

        except_denials(j);
        if (e->symptoms.failure && watch_report_start(&e->watch, e->session.bus, &refusal) > 0)
                (void) candidate_drop_failing(c, &refusal);
        if (!candidate_differs(c, c->text))
                return false;

        show_new_exceptions(&c->exceptions, &before);
        return true;
}

static const Finding *first_fail(const Report *report) {
        FOREACH_FINDING(f, report)
                if (f->status == STATUS_FAIL)
                        return f;
        return NULL;
}

static char *why_gate_is_in_vain(const Candidate *c) {
        const Finding *f = first_fail(&c->report);
        _cleanup_free_ char *message = f ? finding_message(f) : NULL;
        OptIn opt_in;

        opt_in_parse(&c->future.text, &opt_in);
        if (opt_in.mode != MODE_YES && opt_in.line)
                return xformat("%s:%u would switch its gate off again. Remove that line", opt_in.line->path,
                               opt_in.line->number);
        return f ? xformat("its gate would refuse it, for a reason that is not in the new sandbox: %s",
                           message) :
                   NULL;
}

static int try_sandboxes(Job *j, char **ret_why_failed) {
        Candidate *c = &j->candidate;

        /* A request that the sandbox leaves hanging must not hold the service in the trial. */
        j->exercise.command_msec_max = j->exercise.seconds > 0 ?
                0 :
                COMMAND_GRACE_MSEC + COMMAND_SLOWDOWN_MAX * j->exercise.longest_command_msec;

        for (unsigned n = 1; !(*ret_why_failed = why_gate_is_in_vain(c)); n++) {
                _cleanup_free_ char *text = NULL;
                int r;

                log_info("Trial %u: restarting %s in the sandbox, which is there for this boot only.", n,
                         j->id);
                if ((r = candidate_trial_text(c, &text)) < 0 || (r = live_trial_load(&j->trial, text)) < 0 ||
                    (r = exercise_load_unit(&j->exercise, j->id)) < 0 ||
                    (r = run_round(j, needs_stop(j))) < 0)
                        return r;

                _cleanup_free_ char *failure = describe_failure(j);
                if (!widen(j)) {
                        _cleanup_free_ char *lines =
                                failure ? journal_last_lines(SCOPE_SYSTEM, j->id) : NULL;

                        *ret_why_failed = failure ?
                                xformat("in the sandbox %s, and no denial explains it. Its journal ends: %s",
                                        failure, lines) :
                                NULL;
                        break;
                }
                if (n == TRIALS_MAX) {
                        *ret_why_failed =
                                xformat("after %u trials the sandbox still denied something new", n);
                        break;
                }

                r = candidate_check(c, &j->exercise.session);
                if (r < 0)
                        return r;
        }
        return 0;
}

/* Returns whether there is anything to do. Nothing is changed yet. */
static int prepare(Job *j) {
        const Exercise *e = &j->exercise;

        int r = watch_unchanged(j);
        if (r >= 0)
                r = e->error;
        if (r >= 0)
                r = propose(j);
        if (r < 0)
                return r;

        const bool has_news = !j->is_hardened || candidate_differs(&j->candidate, j->earlier.text);
        j->outlasts_duration = e->seconds > 0 && e->symptoms.unfinished;
        if (e->symptoms.failure && (!j->is_hardened || !has_news))
                return log_error_errno(ECANCELED, "Nothing was changed, because %s as things are.",
                                       e->symptoms.failure);

        _cleanup_free_ char *why = has_news ? why_gate_is_in_vain(&j->candidate) : NULL;
        return why ? log_error_errno(ECANCELED, "%s is left as it is: %s", j->id, why) : has_news;
}

static void give_up(Job *j, const char *why) {
        child_cancel(&j->exercise.command);
        log_info("Putting %s back as it was.", j->id);

        int r = live_trial_end(&j->trial);
        if (r == -EINTR)
                log_info("%s goes on to put everything back.", j->trial.guard);
        else
                job_await_service(j);
        if (why)
                job_remark(j, STATUS_FAIL, CODE_PUT_BACK, "the service is not hardened, because %s", why);
}

int apply(Job *j) {
        _cleanup_free_ char *why_failed = NULL;

        int r = prepare(j);
        if (r == 0) {
                report_candidate(j, j->earlier.text);
                job_remark(j, STATUS_PASS, CODE_NONE,
                           "the service is hardened already, and has needed nothing more. Nothing changed");
        }
        if (r <= 0 && r != -EINTR) {
                (void) live_trial_end(&j->trial);
                return r;
        }

        if (r > 0) {
                log_info("This restarts %s a few times.", j->id);
                r = j->is_hardened ? 0 : watch_without_sandbox(j, &why_failed);
        }
        if (r >= 0 && !why_failed)
                r = try_sandboxes(j, &why_failed);
        if (r >= 0 && signals_take())
                r = -EINTR;
        if (r >= 0 && !why_failed && (r = install(j)) > 0)
                return 0;

        /* It was declined for what the restart showed. */
        give_up(j,
                r == -EOPNOTSUPP    ? NULL :
                        r == -EINTR ? "the run was interrupted" :
                        r < 0       ? "of the error above" :
                        why_failed  ?:
                                      "it did not start with the files in /etc");
        return r == -EOPNOTSUPP ? r : 0;
}
