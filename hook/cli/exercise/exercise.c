/* SPDX-License-Identifier: MIT */

/* The steps of any round, and the round that restarts nothing. */

#include "exercise.h"
#include "generator/lib/basic/clock.h"
#include "hook/manager/other-user.h"
#include "hook/process/members.h"
#include "hook/trial/temporary-unit.h"
#include "target.h"

#define QUIET_MSEC 700      /* without a busy process, after which a service has done what it had to */
#define LATE_MSEC 5000      /* how long a service may stay busy after COMMAND */
#define STARTUP_MSEC 20000  /* the same after its start, unless it has bound a socket */
#define AFTERMATH_MSEC 1500 /* how long it is watched after COMMAND, even if it is quiet */
#define SAMPLE_MSEC 100
#define FAILED_PROCESSES_MAX 4096

int exercise_load_unit(Exercise *e, const char *id) {
        other_user_enter();
        int r = watch_load_unit(&e->watch, e->session.bus, e->session.scope, id);
        other_user_leave();
        return r;
}

int exercise_load_changes(Exercise *e, const char *id) {
        if (!target_waits_for_reload(&e->session, &e->watch.unit))
                return 0;

        log_warning("%s has changes that wait for a reload. They are loaded now.", id);
        int r = session_reload(&e->session);
        return r < 0 ? r : exercise_load_unit(e, id);
}

static void on_event(const Event *event, void *userdata) {
        Exercise *e = userdata;
        Symptoms *s = &e->symptoms;

        if (e->usage)
                usage_add_event(e->usage, event);

        e->has_bound = e->has_bound ||
                (event->kind == EVENT_USE && event->act == ACT_BIND && event->address.family != AF_NETLINK);

        if (event->kind == EVENT_EXIT && event->exit_status != 0 && s->n_processes < FAILED_PROCESSES_MAX) {
                FailedProcess p = { .usec = event->usec };

                memcpy(p.name, event->actor.name, sizeof(p.name));
                ARRAY_APPEND(s->processes, s->n_processes, p);
        }
}

bool exercise_step(Exercise *e) {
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

void exercise_await_quiet(Exercise *e, bool is_starting) {
        uint64_t begin = now_msec(), busy = begin, sampled = 0;

        while (exercise_step(e) && exercise_service_is_live(e)) {
                uint64_t now = now_msec();

                if (now < sampled + SAMPLE_MSEC)
                        continue;
                sampled = now;

                if (e->follower.state.job != 0 || cgroup_is_busy(e->watch.cgroup))
                        busy = now;
                if (now >= busy + QUIET_MSEC ||
                    now >= begin + (is_starting && !e->has_bound ? STARTUP_MSEC : LATE_MSEC))
                        return;
        }
}

uint64_t exercise_deadline(const Exercise *e) {
        return e->seconds > 0 ? now_msec() + e->seconds * UINT64_C(1000) : UINT64_MAX;
}

void exercise_run_command(Exercise *e, uint64_t deadline, GivesUp gives_up) {
        const uint64_t begin_usec = now_msec() * 1000;
        uint64_t broken = 0;

        if (e->error < 0 || (e->error = child_start(&e->command)) < 0)
                return;
        if (e->command_msec_max > 0)
                deadline = MIN(deadline, begin_usec / 1000 + e->command_msec_max);

        while (exercise_step(e) && child_is_running(&e->command) && now_msec() < deadline &&
               !(gives_up && gives_up(e, &broken)))
                continue;

        e->longest_command_msec = MAX(e->longest_command_msec, now_msec() - begin_usec / 1000);

        /* Ctrl-C goes to COMMAND too. */
        e->symptoms.unfinished = child_is_running(&e->command) || e->error < 0 ? "the command" : NULL;
        child_cancel(&e->command);
        if (e->symptoms.unfinished)
                e->command.status = 0;

        /* The service may only get to the work when it next looks for some. */
        for (uint64_t end = MIN(deadline, now_msec() + AFTERMATH_MSEC);
             now_msec() < end && exercise_step(e);)
                continue;

        /* A service may still be busy with a reload that systemd takes for done. */
        if (e->saw_reload)
                return;

        (void) watch_flush(&e->watch);
        FOREACH_CAUSE(cause, &e->watch.diagnosis)
                (*cause)->during_command = (*cause)->during_command || (*cause)->last_usec >= begin_usec;
}

int exercise_begin(Exercise *e) {
        e->watch.on_event = on_event;
        e->watch.userdata = e;
        e->has_bound = e->saw_reload = false;
        e->command.status = 0;
        symptoms_done(&e->symptoms);
        e->symptoms.since_usec = now_msec() * 1000;

        /* It is to report each use anew. */
        int r = e->watch.tracer ? tracer_watch(e->watch.tracer, e->watch.cgroup) : 0;
        return r < 0 ? log_error_errno(r, "Cannot watch the cgroup %s: %m", e->watch.cgroup) : 0;
}

int exercise_gather(Exercise *e) {
        if (e->error < 0 && e->error != -EINTR)
                return e->error;

        int r = watch_flush(&e->watch);
        if (r < 0)
                return log_error_errno(r, "Cannot read the kernel's events: %m");

        return watch_read_records(&e->watch, e->session.bus, e->symptoms.since_usec);
}

void exercise_note_failures(Exercise *e, const char *of_service) {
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

        while (now_msec() < deadline && exercise_step(e))
                for (; n_shown < d->n_causes; n_shown++)
                        if (d->causes[n_shown]->denial.harm > HARM_POSSIBLE)
                                log_info("Denied: %s %s.", d->causes[n_shown]->process,
                                         d->causes[n_shown]->denial.seen);
}

int exercise_as_it_runs(Exercise *e) {
        Follower *f = &e->follower;
        const uint64_t run_usec = f->state.inactive_exit_monotonic, deadline = exercise_deadline(e);
        const bool is_live = exercise_service_is_live(e);

        int r = exercise_begin(e);
        if (r < 0)
                return r;

        e->ran = is_live && f->state.sub_state != SUB_STATE_AUTO_RESTART;
        if (e->command.argv) {
                exercise_run_command(e, deadline, /* gives_up= */ NULL);
                exercise_await_quiet(e, /* is_starting= */ f->state.inactive_exit_monotonic != run_usec);
        }
        if (e->seconds > 0 || (!e->command.argv && is_live))
                show_denials_until(e, deadline);

        e->saw_start = f->state.inactive_exit_monotonic != run_usec;
        e->ran = e->ran || e->saw_start;
        if (!e->ran)
                e->symptoms.since_usec = 0;

        r = exercise_gather(e);
        if (r < 0)
                return r;

        _cleanup_free_ char *earlier = e->ran || STR_IN_SET(f->state.result, "", "success") ?
                NULL :
                xformat("failed in its last run (%s)", f->state.result);
        exercise_note_failures(e, follower_failure(f) ?: earlier);
        return 0;
}

int exercise_command_alone(Exercise *e) {
        int r = exercise_begin(e);
        if (r < 0)
                return r;

        exercise_run_command(e, exercise_deadline(e), /* gives_up= */ NULL);
        r = exercise_gather(e);
        if (r >= 0)
                exercise_note_failures(e, follower_failure(&e->follower));
        return r;
}

void exercise_done(Exercise *e) {
        child_done(&e->command);
        symptoms_done(&e->symptoms);
        follower_done(&e->follower);
        watch_done(&e->watch);
        session_done(&e->session);
}
