/* SPDX-License-Identifier: MIT */

/* Knows what to wait for after a restart, for each type of service, and when to give up. */

#include "restart.h"
#include "generator/lib/basic/clock.h"
#include "hook/process/members.h"
#include "hook/trial/put-back.h"

#define DAEMON_MSEC 5000    /* how long a daemon is watched, and may take to bind its socket */
#define HOPELESS_MSEC 10000 /* how long a start or COMMAND may go on after a kill or a failure */
#define STALLED_MSEC 30000  /* how long a start may do nothing after a denial */

/* Whether this round's run has been denied something with at least this need. */
static bool has_need(const Exercise *e, Need need) {
        FOREACH_CAUSE(cause, &e->watch.diagnosis)
                if ((*cause)->need >= need && (*cause)->last_usec >= e->follower.restarted_usec)
                        return true;
        return false;
}

static bool has_failed(const Exercise *e) {
        return !e->follower.awaits_run && e->follower.failure;
}

/* True once the service has been broken for a while. A worker that was killed never answers. */
static bool is_hopeless(const Exercise *e, uint64_t *since) {
        if (*since == 0 && !e->follower.awaits_run && (has_failed(e) || has_need(e, NEED_FATAL)))
                *since = now_msec();
        return *since > 0 && now_msec() >= *since + HOPELESS_MSEC;
}

/* A start may have no time limit. Without a denial or --duration=, one that does nothing is left to take its
 * time. */
static bool is_stalled(const Exercise *e, uint64_t *busy) {
        bool may_hang = e->seconds > 0;

        FOREACH_CAUSE(cause, &e->watch.diagnosis)
                may_hang = may_hang || (*cause)->denial.harm > HARM_POSSIBLE;

        if (!may_hang || e->follower.awaits_run || cgroup_is_busy(e->watch.cgroup))
                *busy = now_msec();
        return now_msec() >= *busy + STALLED_MSEC;
}

/* Returns whether the start was given up on. A oneshot's start is all of its work. */
static bool restart(Exercise *e) {
        Follower *f = &e->follower;
        uint64_t broken = 0, deadline = UINT64_MAX, busy = now_msec(), slow = busy + HOPELESS_MSEC;
        const bool is_oneshot = streq(f->type, "oneshot");

        if (e->error >= 0)
                e->error = follower_restart(&e->session, f);
        e->n_restarts += e->error >= 0;

        while (exercise_step(e) && f->job && !has_failed(e) && now_msec() < deadline) {
                if (is_oneshot && !f->awaits_run)
                        deadline = MIN(deadline, exercise_deadline(e));
                if (!is_oneshot && (is_hopeless(e, &broken) || is_stalled(e, &busy)))
                        return true;
                if (now_msec() >= slow) {
                        log_info("%s is still %s. Ctrl-C ends the wait.", f->unit,
                                 f->awaits_run      ? "stopping, or waiting to start" :
                                         is_oneshot ? "running" :
                                                      "starting");
                        slow = UINT64_MAX;
                }
        }

        if (f->job && !has_failed(e))
                e->symptoms.unfinished = "the service";
        return false;
}

/* Unless it tells systemd when it is ready, a daemon may sleep for a while before it listens. */
static void run_command_when_ready(Exercise *e) {
        const uint64_t patience = now_msec() + DAEMON_MSEC;

        exercise_await_quiet(e, /* is_starting= */ true);

        bool was_ready = e->has_bound || !word_in(e->follower.type, "simple exec idle forking");
        if (!has_failed(e))
                exercise_run_command(e, exercise_deadline(e), is_hopeless);
        if (was_ready || e->command.status == 0)
                return;

        while (!e->has_bound && now_msec() < patience && !has_failed(e) && exercise_step(e))
                continue;
        exercise_await_quiet(e, /* is_starting= */ true);

        if (e->error >= 0 && exercise_service_is_live(e) && !has_failed(e) &&
            !has_need(e, NEED_PROCESS_FAILED)) {
                log_info("%s may not have been ready, so the command is run once more.", e->follower.unit);
                exercise_run_command(e, exercise_deadline(e), is_hopeless);
        }
}

/* Whether the run that the restart ended was denied something that it seems to have needed. */
static bool stop_was_denied(const Exercise *e) {
        FOREACH_CAUSE(cause, &e->watch.diagnosis)
                if ((*cause)->last_usec < e->follower.restarted_usec &&
                    (cause_is_needed(*cause) ||
                     (e->follower.stop_failure && (*cause)->denial.harm > HARM_POSSIBLE)))
                        return true;
        return false;
}

static void work(Exercise *e) {
        uint64_t deadline = e->seconds > 0 ? exercise_deadline(e) :
                e->command.argv            ? 0 :
                                             now_msec() + DAEMON_MSEC;

        if (e->command.argv)
                run_command_when_ready(e);
        while (now_msec() < deadline && exercise_service_is_live(e) && !has_failed(e) && exercise_step(e))
                continue;
        exercise_await_quiet(e, /* is_starting= */ !e->command.argv && e->seconds == 0);
}

static void reload_and_work(Exercise *e) {
        Follower *f = &e->follower;
        uint64_t broken = 0;

        if (!f->can_reload || f->state.active_state != ACTIVE_STATE_ACTIVE || follower_failure(f) ||
            e->command.status != 0 || e->error < 0)
                return;

        e->saw_reload = true;
        e->error = follower_reload(&e->session, f);
        while (exercise_step(e) && f->job && !is_hopeless(e, &broken))
                continue;

        exercise_await_quiet(e, /* is_starting= */ false);

        /* To systemd, an end by SIGHUP is a clean one. */
        if (!f->failure && active_state_is_stopped(f->state.active_state))
                f->failure = xstrdup("ended at a reload");
        if (e->command.argv && !follower_failure(f)) {
                exercise_run_command(e, exercise_deadline(e), is_hopeless);
                exercise_await_quiet(e, /* is_starting= */ false);
        }
}

int exercise_after_restart(Exercise *e, const LiveTrial *trial, bool is_first) {
        Follower *f = &e->follower;
        const bool was_up = f->state.active_state == ACTIVE_STATE_ACTIVE;

        int r = exercise_begin(e);
        if (r < 0)
                return r;

        bool hangs = restart(e);
        const uint64_t run_usec = f->restarted_usec;

        e->ran = e->saw_start = !f->awaits_run;
        if (e->ran && !f->job && !follower_failure(f) && e->error >= 0) {
                start_companions(&e->session, f->unit, &trial->running);
                work(e);
                if (e->tries_reload)
                        reload_and_work(e);
        } else if (e->ran)
                exercise_await_quiet(e, /* is_starting= */ false);

        /* What the first restart of a later round ends had another sandbox. */
        bool has_stop = e->tries_stop && !hangs && !follower_failure(f) && e->error >= 0;
        if (has_stop)
                hangs = restart(e);

        r = exercise_gather(e);
        if (r < 0)
                return r;

        if (is_first)
                has_stop = e->tries_stop = was_up && stop_was_denied(e);
        if (e->ran && !(is_first && has_stop))
                e->symptoms.since_usec = run_usec;

        exercise_note_failures(e,
                               hangs                       ? "did not finish starting" :
                                       follower_failure(f) ?:
                                       has_stop            ? f->stop_failure :
                                                             NULL);
        return 0;
}
