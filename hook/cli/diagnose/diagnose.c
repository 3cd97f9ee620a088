/* SPDX-License-Identifier: MIT */

/* The verb "diagnose": watches a service, with --restart tries the fix round by round, and prints it. */

#include <stdio.h>

#include "conclusion.h"
#include "generator/lib/basic/escape.h"
#include "hook/cli/exercise/restart.h"
#include "hook/cli/exercise/target.h"
#include "hook/cli/output/listing.h"
#include "hook/cli/verbs.h"
#include "hook/manager/other-user.h"
#include "hook/trial/temporary-unit.h"
#include "hook/watch/fix/fix.h"

#define FIX_FILE_NAME "zz-sandbox-fix.conf"

typedef struct Diagnose {
        Exercise exercise;
        LiveTrial trial;
        NeedSearch search;
        Circumstances circumstances;
        Result *result;

        /* Those of the first round, once the watch has loaded a trial's. */
        LoadedUnit own_unit;
        Plan own_plan;
} Diagnose;

static void diagnose_done(Diagnose *d) {
        live_trial_done(&d->trial);
        need_search_done(&d->search);
        plan_done(&d->own_plan);
        loaded_unit_done(&d->own_unit);
        exercise_done(&d->exercise);
        free(d->circumstances.why_trial_ended);
}

static void add_round(Diagnose *d) {
        Exercise *e = &d->exercise;
        Circumstances *c = &d->circumstances;

        if (d->search.n_rounds == 0) {
                c->ran = e->ran;
                c->saw_start = e->saw_start;

                c->interrupted = c->with_restart && e->error == -EINTR;
                c->refused = e->symptoms.failure &&
                        watch_report_start(&e->watch, e->session.bus, &d->result->report) > 0;
        }

        c->lost += e->watch.tracer ? tracer_lost(e->watch.tracer) : 0;
        c->left_out = MAX(c->left_out, e->watch.diagnosis.n_left_out);
        need_search_add_round(&d->search, &e->watch.diagnosis, &e->symptoms);
}

static int watch_as_it_runs(Diagnose *d) {
        Exercise *e = &d->exercise;
        const char *id = d->result->unit, *newer = NULL;
        const bool is_live = exercise_service_is_live(e);

        if (target_waits_for_reload(&e->session, &e->watch.unit))
                report_remark(&d->result->report, STATUS_WARN, CODE_NEEDS_RELOAD,
                              "the unit's files have changed since the manager loaded them, so the lines "
                              "that are named may have moved");
        else if (is_live &&
                 (newer = target_file_newer_than(&e->watch.plan.sandbox,
                                                 e->follower.state.inactive_exit_usec)))
                report_remark(&d->result->report, STATUS_WARN, CODE_OLDER_SETTINGS,
                              "the service was started before %s was written, and may have another sandbox",
                              newer);

        if (e->seconds > 0)
                log_info("Watching %s%s for %u s.", id, is_live ? "" : ", which is not running,",
                         e->seconds);
        else if (e->command.argv)
                log_info("Watching %s while the command runs.", id);
        else if (is_live)
                log_info("Watching %s. Use it now, and press Ctrl-C for the report.", id);

        int r = exercise_as_it_runs(e);
        if (r >= 0)
                add_round(d);
        return r;
}

static char *write_trial_fix(const Diagnose *d) {
        _cleanup_free_ const Denial **allowed = NULL;
        size_t n = 0;

        FOREACH_SUSPECT(suspect, &d->search)
                if (need_search_allows(&d->search, suspect))
                        ARRAY_APPEND(allowed, n, &suspect->cause.denial);

        log_info("Restart %u: %s %zu of %zu denials allowed.", d->search.n_rounds + 1,
                 d->search.has_goal ? "testing what is needed, with" : "trying a fix, with", n,
                 d->search.n_suspects);

        other_user_enter();
        char *text = n > 0 ? fix_write(&d->own_unit, allowed, n, /* report= */ NULL) : NULL;
        other_user_leave();
        return text ?: xstrdup("[Service]\n");
}

/* NULL if the gate did not refuse the start. */
static char *describe_refusal(Exercise *e) {
        _cleanup_(report_done) Report report = { 0 };

        if (!e->symptoms.failure || watch_report_start(&e->watch, e->session.bus, &report) <= 0)
                return NULL;

        const Finding *last = report.findings + report.n_findings - 1;
        return xformat("the unit's gate refuses to start it with the fix (%s: %s)", last->directive,
                       last->seen);
}

static int try_fixes(Diagnose *d) {
        Exercise *e = &d->exercise;
        char **why_ended = &d->circumstances.why_trial_ended;

        d->own_unit = TAKE(e->watch.unit);
        d->own_plan = TAKE(e->watch.plan);

        while (e->error >= 0 && !*why_ended && need_search_plan_round(&d->search)) {
                _cleanup_free_ char *text = write_trial_fix(d);
                int r;

                if ((r = live_trial_load(&d->trial, text)) < 0 ||
                    (r = exercise_load_unit(e, d->result->unit)) < 0 ||
                    (r = exercise_after_restart(e, &d->trial, /* is_first= */ false)) < 0)
                        return r;
                if (e->error < 0)
                        break;

                *why_ended =
                        e->ran ? describe_refusal(e) : xstrdup("the service did not start with the fix");
                if (!*why_ended)
                        add_round(d);
        }

        if (e->error < 0)
                replace_string(why_ended, xstrdup("the trial was interrupted"));
        else if (!d->search.has_goal && !*why_ended)
                *why_ended = xformat("%u restarts did not reach the last denial", d->search.n_rounds);
        return 0;
}

static int put_back(Diagnose *d, bool was_up) {
        Exercise *e = &d->exercise;

        if (d->trial.drop_in)
                log_info("Putting the configuration of %s back.", d->result->unit);

        int r = live_trial_end(&d->trial);
        if (r == -EINTR)
                log_info("%s goes on to put everything back.", d->trial.guard);
        if (r < 0)
                return r == -EINTR ? 0 : r;

        if (!was_up)
                return 0;

        e->error = 0;
        exercise_await_quiet(e, /* is_starting= */ true);
        if (e->error >= 0 && session_unit_activity(&e->session, d->result->unit) != ACTIVITY_UP)
                report_remark(&d->result->report, STATUS_WARN, CODE_LEFT_STOPPED,
                              "the service was running, and now does not start under its own configuration");
        return 0;
}

static int watch_with_restarts(Diagnose *d) {
        Exercise *e = &d->exercise;
        const char *id = d->result->unit;
        const bool was_up = e->follower.state.active_state == ACTIVE_STATE_ACTIVE;

        int r = live_trial_begin(&e->session, id, &d->trial);
        if (r < 0)
                return r;

        r = exercise_load_changes(e, id);
        if (r >= 0) {
                log_info("Restarting %s.", id);
                r = exercise_after_restart(e, &d->trial, /* is_first= */ true);
        }
        if (r >= 0)
                add_round(d);
        if (r >= 0 && e->ran && !d->circumstances.refused)
                r = try_fixes(d);
        else if (r >= 0)
                d->circumstances.why_trial_ended = xstrdup("the service's command was not reached");
        if (r < 0)
                replace_string(&d->circumstances.why_trial_ended,
                               xstrdup("the trial could not be finished"));

        child_cancel(&e->command);
        int q = put_back(d, was_up);
        return r < 0 ? r : q;
}

static int diagnose(Diagnose *d, const Options *options, const char *name) {
        Exercise *e = &d->exercise;
        Result *result = d->result;
        int r;

        if ((r = target_find_service(&e->session, name, &result->unit)) < 0 ||
            (r = watch_open(&e->watch)) < 0 || (r = exercise_load_unit(e, d->result->unit)) < 0 ||
            (r = follower_open(&e->session, result->unit, &e->follower)) < 0)
                return r;

        result->path = isempty(e->watch.unit.fragment) ? NULL : xstrdup(e->watch.unit.fragment);
        if (e->watch.tracer)
                d->circumstances.blind_to = tracer_blind_to(e->watch.tracer);
        else {
                d->circumstances.why_untraced = e->watch.why_untraced;
                log_warning("%s", e->watch.why_untraced);
        }

        r = options->restart ? watch_with_restarts(d) : watch_as_it_runs(d);
        if (d->search.n_rounds == 0)
                return r;

        other_user_enter();
        conclude(&d->search, &d->circumstances, d->own_unit.id ? &d->own_unit : &e->watch.unit,
                 d->own_unit.id ? &d->own_plan.sandbox : &e->watch.plan.sandbox, result);
        other_user_leave();

        if (r >= 0 && !e->watch.tracer && result_count(result, STATUS_FAIL) == 0)
                return log_error_errno(EOPNOTSUPP, "Cannot diagnose %s, as its records prove nothing. %s",
                                       result->unit, e->watch.why_untraced);
        return r;
}

static void print_fix(const Diagnose *d) {
        const Session *session = &d->exercise.session;
        const char *id = d->result->unit;
        _cleanup_free_ char *base = session->scope == SCOPE_USER ?
                xdg_home_dir("XDG_CONFIG_HOME", ".config") :
                xstrdup("/etc"),
                            *name = drop_in_name_sorting_last(&session->tree, id, FIX_FILE_NAME),
                            *path = xformat("%s/systemd/%s/%s.d/%s", base,
                                            session->scope == SCOPE_USER ? "user" : "system", id, name),
                            *shown = escape_unprintable(path);

        printf("\n# %s\n# Save it as %s,\n# then reload the manager and restart the service.\n%s",
               d->result->proved ? "The service worked with this drop-in." :
                       d->circumstances.with_restart ?
                                   "This drop-in is not proved." :
                                   "This drop-in was not tried. --restart would prove it.",
               shown, d->result->suggested);
}

ExitStatus verb_diagnose(const Options *options) {
        _cleanup_(results_done) Results results = { 0 };
        _cleanup_(diagnose_done) Diagnose d = { .exercise.seconds = options->duration_seconds,
                                                .circumstances.with_restart = options->restart };
        _cleanup_free_ char *name = NULL;

        if (child_init(&d.exercise.command, options->command) < 0 ||
            target_open_session(options, &d.exercise.session, &name) < 0)
                return EXIT_CANNOT_CHECK;

        signals_block();

        d.result = results_add(&results, name);
        d.result->is_diagnosis = true;
        listing_conclude(options, &results, diagnose(&d, options, name));
        if (options->output == OUTPUT_TEXT && d.result->suggested)
                print_fix(&d);
        return listing_finish(options, &results);
}
