/* SPDX-License-Identifier: MIT */

/* Knows what to wait for at each step of a round, and for how long. */

#include "exercise.h"
#include "generator/lib/basic/clock.h"
#include "hook/process/members.h"
#include "hook/trial/put-back.h"
#include "hook/trial/temporary-unit.h"

#define DAEMON_MSEC 5000    /* how long a daemon is watched, and may take to bind its socket */
#define QUIET_MSEC 700      /* without a busy process, after which a service has done what it had to */
#define LATE_MSEC 5000      /* how long a service may stay busy after COMMAND */
#define STARTUP_MSEC 20000  /* the same after its start, unless it has bound a socket */
#define HOPELESS_MSEC 10000 /* how long a start or COMMAND may go on after a kill or a failure */
#define STALLED_MSEC 30000  /* how long a start may do nothing after a denial */
#define SAMPLE_MSEC 100
#define FAILED_PROCESSES_MAX 4096

static void on_event(const Event *event, void *userdata) {
        Exercise *e = userdata;
        Symptoms *s = &e->symptoms;

        e->has_bound = e->has_bound ||
                (event->kind == EVENT_USE && event->act == ACT_BIND && event->address.family != AF_NETLINK);

        if (event->kind == EVENT_EXIT && event->exit_status != 0 && s->n_processes < FAILED_PROCESSES_MAX) {
                FailedProcess p = { .usec = event->usec };

                memcpy(p.name, event->actor.name, sizeof(p.name));
                ARRAY_APPEND(s->processes, s->n_processes, p);
        }
}

/* Takes what has happened, after a short wait. False if there must be no more waiting. */
static bool step(Exercise *e) {
        if (e->error >= 0)
                e->error = session_wait(&e->session, watch_fd(&e->watch));
        if (e->error >= 0 && (e->error = watch_read(&e->watch)) < 0)
                (void) log_error_errno(e->error, "Cannot read the kernel's events: %m");
        if (e->error >= 0 && signals_take())
                e->error = -EINTR;
        return e->error >= 0;
}

bool exercise_service_is_live(const Exercise *e) {
        _cleanup_(pids_done) Pids members = { 0 };
        const UnitState *state = &e->follower.state;

        if (state->job != 0 || state->sub_state != SUB_STATE_EXITED)
                return state->job != 0 || !active_state_is_stopped(state->active_state);

        cgroup_list_processes(e->watch.cgroup, &members);
        return members.n > 0;
}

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

static void await_quiet(Exercise *e, bool is_starting) {
        uint64_t begin = now_msec(), busy = begin, sampled = 0;

        while (step(e) && exercise_service_is_live(e)) {
                uint64_t now = now_msec();

                if (now < sampled + SAMPLE_MSEC)
                        continue;
                sampled = now;

                if (cgroup_is_busy(e->watch.cgroup))
                        busy = now;
                if (now >= busy + QUIET_MSEC ||
                    now >= begin + (is_starting && !e->has_bound ? STARTUP_MSEC : LATE_MSEC))
                        return;
        }
}

void exercise_await_startup(Exercise *e) {
        e->error = 0;
        await_quiet(e, /* is_starting= */ true);
}

static uint64_t deadline_from_now(const Exercise *e) {
        return e->seconds > 0 ? now_msec() + e->seconds * UINT64_C(1000) : UINT64_MAX;
}

static void run_command(Exercise *e, uint64_t deadline, bool gives_up) {
        uint64_t broken = 0;

        if (e->error < 0 || (e->error = child_start(&e->command)) < 0)
                return;

        while (step(e) && child_is_running(&e->command) && now_msec() < deadline &&
               !(gives_up && is_hopeless(e, &broken)))
                continue;

        /* Ctrl-C goes to COMMAND too. */
        e->symptoms.unfinished = child_is_running(&e->command) || e->error < 0 ? "the command" : NULL;
        child_cancel(&e->command);
        if (e->symptoms.unfinished)
                e->command.status = 0;
}

static int begin_round(Exercise *e) {
        e->watch.on_event = on_event;
        e->watch.userdata = e;
        e->has_bound = false;
        e->command.status = 0;
        symptoms_done(&e->symptoms);
        e->symptoms.since_usec = now_msec() * 1000;

        /* It is to report each use anew. */
        int r = e->watch.tracer ? tracer_watch(e->watch.tracer, e->watch.cgroup) : 0;
        return r < 0 ? log_error_errno(r, "Cannot watch the cgroup %s: %m", e->watch.cgroup) : 0;
}

static int gather(Exercise *e) {
        if (e->error < 0 && e->error != -EINTR)
                return e->error;

        int r = watch_flush(&e->watch);
        if (r < 0)
                return log_error_errno(r, "Cannot read the kernel's events: %m");

        return watch_read_records(&e->watch, e->session.bus, e->symptoms.since_usec);
}

static void note_failures(Exercise *e, const char *of_service) {
        _cleanup_free_ char *of_command = child_describe_failure(&e->command);

        /* How COMMAND fails beside a service that does is a matter of timing. */
        if (of_service || of_command)
                e->symptoms.failure =
                        xformat("the %s %s", of_service ? "service" : "command", of_service ?: of_command);

        if (of_service)
                diagnosis_add_failure(&e->watch.diagnosis, NEED_SERVICE_FAILED, e->symptoms.since_usec);
        if (of_command)
                diagnosis_add_failure(&e->watch.diagnosis, NEED_COMMAND_FAILED, e->symptoms.since_usec);
}

/* So that one who waits for the breakage knows when to ask for the report. */
static void show_denials_until(Exercise *e, uint64_t deadline) {
        const Diagnosis *d = &e->watch.diagnosis;
        size_t n_shown = 0;

        while (now_msec() < deadline && step(e))
                for (; n_shown < d->n_causes; n_shown++)
                        if (d->causes[n_shown]->denial.harm > HARM_POSSIBLE)
                                log_info("Denied: %s %s.", d->causes[n_shown]->process,
                                         d->causes[n_shown]->denial.seen);
}

int exercise_as_it_runs(Exercise *e) {
        Follower *f = &e->follower;
        const uint64_t run_usec = f->state.inactive_exit_monotonic, deadline = deadline_from_now(e);
        const bool is_live = exercise_service_is_live(e);

        int r = begin_round(e);
        if (r < 0)
                return r;

        e->ran = is_live && f->state.sub_state != SUB_STATE_AUTO_RESTART;
        if (e->command.argv) {
                run_command(e, deadline, /* gives_up= */ false);
                await_quiet(e, /* is_starting= */ f->state.inactive_exit_monotonic != run_usec);
        }
        if (e->seconds > 0 || (!e->command.argv && is_live))
                show_denials_until(e, deadline);

        e->saw_start = f->state.inactive_exit_monotonic != run_usec;
        e->ran = e->ran || e->saw_start;
        if (!e->ran)
                e->symptoms.since_usec = 0;

        r = gather(e);
        if (r < 0)
                return r;

        _cleanup_free_ char *earlier = e->ran || STR_IN_SET(f->state.result, "", "success") ?
                NULL :
                xformat("failed in its last run (%s)", f->state.result);
        note_failures(e, follower_failure(f) ?: earlier);
        return 0;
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

        while (step(e) && f->job && !has_failed(e) && now_msec() < deadline) {
                if (is_oneshot && !f->awaits_run)
                        deadline = MIN(deadline, deadline_from_now(e));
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
static void run_command_when_ready(Exercise *e, uint64_t deadline) {
        const uint64_t patience = now_msec() + DAEMON_MSEC;

        await_quiet(e, /* is_starting= */ true);

        bool was_ready = e->has_bound || !word_in(e->follower.type, "simple exec idle forking");
        if (!has_failed(e))
                run_command(e, MAX(deadline, deadline_from_now(e)), /* gives_up= */ true);
        if (was_ready || e->command.status == 0)
                return;

        while (!e->has_bound && now_msec() < patience && !has_failed(e) && step(e))
                continue;
        await_quiet(e, /* is_starting= */ true);

        if (e->error >= 0 && exercise_service_is_live(e) && !has_failed(e) &&
            !has_need(e, NEED_PROCESS_FAILED)) {
                log_info("%s may not have been ready, so the command is run once more.", e->follower.unit);
                run_command(e, deadline_from_now(e), /* gives_up= */ true);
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
        uint64_t deadline = e->seconds > 0 ? deadline_from_now(e) :
                e->command.argv            ? 0 :
                                             now_msec() + DAEMON_MSEC;

        if (e->command.argv)
                run_command_when_ready(e, deadline);
        while (now_msec() < deadline && exercise_service_is_live(e) && !has_failed(e) && step(e))
                continue;
        await_quiet(e, /* is_starting= */ !e->command.argv && e->seconds == 0);
}

int exercise_after_restart(Exercise *e, const LiveTrial *trial, bool is_first) {
        Follower *f = &e->follower;
        const bool was_up = f->state.active_state == ACTIVE_STATE_ACTIVE;

        int r = begin_round(e);
        if (r < 0)
                return r;

        bool hangs = restart(e);
        const uint64_t run_usec = f->restarted_usec;

        e->ran = e->saw_start = !f->awaits_run;
        if (e->ran && !f->job && !follower_failure(f) && e->error >= 0) {
                start_companions(&e->session, f->unit, &trial->running);
                work(e);
        } else if (e->ran)
                await_quiet(e, /* is_starting= */ false);

        /* What the first restart of a later round ends had another sandbox. */
        bool has_stop = e->tries_stop && !hangs && !follower_failure(f) && e->error >= 0;
        if (has_stop)
                hangs = restart(e);

        r = gather(e);
        if (r < 0)
                return r;

        if (is_first)
                has_stop = e->tries_stop = was_up && stop_was_denied(e);
        if (e->ran && !(is_first && has_stop))
                e->symptoms.since_usec = run_usec;

        note_failures(e,
                      hangs                       ? "did not finish starting" :
                              follower_failure(f) ?:
                              has_stop            ? f->stop_failure :
                                                    NULL);
        return 0;
}

void exercise_done(Exercise *e) {
        child_done(&e->command);
        symptoms_done(&e->symptoms);
        follower_done(&e->follower);
        watch_done(&e->watch);
        session_done(&e->session);
}
