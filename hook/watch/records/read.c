/* SPDX-License-Identifier: MIT */

/* Adds to a diagnosis what the records prove and it does not have yet. */

#include <inttypes.h>
#include <sys/syscall.h>

#include "generator/lib/basic/clock.h"
#include "hook/watch/blame/start/start.h"
#include "judge.h"
#include "ownership.h"

#define OVERLAP_USEC (5 * SAME_EVENT_USEC)

typedef struct Reading {
        Watch *watch;
        RunLog run;
        KernelLog kernel;
        Map counted;
        bool is_traced;   /* The tracer has seen all of this time, but for systemd's own code. */
        size_t n_earlier; /* of the diagnosis's causes */
        bool has_own_kill, has_oom_kill;
} Reading;

static void reading_done(Reading *r) {
        run_log_done(&r->run);
        kernel_log_done(&r->kernel);
        map_done(&r->counted);
}

/* The format names a record as each reading of it would. */
_printf_(2, 3) static bool is_new(Reading *r, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *key = xvformat(format, ap);
        va_end(ap);

        return map_add_key(&r->counted, key) && !map_contains(&r->watch->records.counted, key);
}

static bool tracer_has_seen(const Reading *r, const Denial *denial, uint64_t usec) {
        if (r->watch->tracer)
                FOREACH_ARRAY(cause, r->watch->diagnosis.causes, r->n_earlier)
                        if ((*cause)->last_usec + SAME_EVENT_USEC >= usec &&
                            denial_has_same_cause(&(*cause)->denial, denial))
                                return true;
        return false;
}

static void add_denials(Reading *r, Denials *denials, const Event *e, Harm at_most) {
        FOREACH_DENIAL(denial, denials) {
                if (tracer_has_seen(r, denial, e->usec))
                        continue;

                denial->harm = MIN(denial->harm, at_most);
                Cause *cause = diagnosis_add_denial(&r->watch->diagnosis, denial, e->actor.name, e->usec);
                if (cause)
                        cause->count += e->count - 1;
        }
}

static void find_denials(Reading *r, const Event *e, Denials *denials) {
        const Blame b = watch_blame(r->watch, &e->actor);

        blame_event(&b, e, denials);
}

static void add_event(Reading *r, const Event *e) {
        _cleanup_(denials_done) Denials denials = { 0 };

        find_denials(r, e, &denials);
        add_denials(r, &denials, e, HARM_FATAL);
}

static Event event_of_service(const Reading *r, EventKind kind, uint64_t usec) {
        return (Event){ .kind = kind, .usec = usec, .actor = r->run.actor, .count = 1, .call = -1 };
}

static void add_kill(Reading *r, const KernelRecord *record) {
        static const Harm harms[] = {
                [OWNED_PERHAPS] = HARM_POSSIBLE,
                [OWNED_LIKELY] = HARM_FAILED_CALL,
                [OWNED_SURELY] = HARM_FATAL,
        };
        _cleanup_(denials_done) Denials denials = { 0 };
        const Event *e = &record->event;

        /* The journal is searched only for a call that this unit denies. */
        find_denials(r, e, &denials);
        Ownership ownership = (denials.n > 0 ? kill_find_ownership : kill_ownership)(&r->run, record);

        r->has_own_kill = r->has_own_kill || ownership == OWNED_SURELY;
        if (ownership >= (r->is_traced ? OWNED_SURELY : OWNED_PERHAPS) &&
            is_new(r, "kill %" PRIu32 " %d", e->actor.pid, ownership))
                add_denials(r, &denials, e, harms[ownership]);
}

/* The kernel's message is all that is left once the cgroup is gone. */
static void add_refused_forks(Reading *r, uint64_t logged_usec, uint64_t now) {
        Records *records = &r->watch->records;
        Event e = event_of_service(r, EVENT_FAILED_CALL, now);
        uint64_t n = records_take_refused_forks(records, r->watch->cgroup);
        bool is_logged = logged_usec > 0 && is_new(r, "fork %" PRIu64, logged_usec);

        e.call = SYS_clone;
        e.error = EAGAIN;
        e.count = MAX(n, 1);
        if (!r->is_traced && (n > 0 || is_logged))
                add_event(r, &e);
}

static void add_kernel_records(Reading *r, uint64_t now) {
        uint64_t fork_usec = 0;

        FOREACH_KERNEL_RECORD(record, &r->kernel) {
                const Event *e = &record->event;

                if (e->kind == EVENT_KILLED_CALL)
                        add_kill(r, record);
                else if (e->kind == EVENT_FAILED_CALL)
                        fork_usec = e->usec;
                else if (is_new(r, "oom %" PRIu32, e->actor.pid))
                        add_event(r, e);
                r->has_oom_kill = r->has_oom_kill || e->kind == EVENT_OOM_KILL;
        }
        add_refused_forks(r, fork_usec, now);
}

static void add_failed_setup(Reading *r, const End *end) {
        _cleanup_(denials_done) Denials denials = { 0 };

        /* Each command of a run fails for the same reason, which counts once. */
        end_blame_setup(r->watch, &r->run, end, &denials);
        FOREACH_DENIAL(denial, &denials)
                if (is_new(r, "setup %s %p %s", end->invocation, (const void *) denial->directive,
                           denial->seen))
                        (void) diagnosis_add_denial(&r->watch->diagnosis, denial, "systemd", end->usec);
}

static void add_unknown_kill(Reading *r, const End *end) {
        _cleanup_(denials_done) Denials denials = { 0 };
        const Event e = event_of_service(r, EVENT_KILLED_CALL, end->usec);
        const Blame b = watch_blame(r->watch, &e.actor);

        /* A shell's status is the service's own word. */
        blame_unknown_kill(&b, &denials);
        add_denials(r, &denials, &e, end->code == CLD_EXITED ? HARM_POSSIBLE : HARM_FATAL);
}

/* In a container there is no kernel's log, and the manager's records are all that tells of a kill. */
static void add_ends(Reading *r) {
        FOREACH_END(end, &r->run) {
                Event e = event_of_service(r, EVENT_EXIT, end->usec);

                e.exit_status = end->status;
                if (end_is_of_setup(end))
                        add_failed_setup(r, end);
                else if (!is_new(r, "end %s %d", end->invocation, end->status) || r->is_traced)
                        continue;
                else if (end_shows_sigsys(end) && !r->has_own_kill)
                        add_unknown_kill(r, end);
                else if (end->code != CLD_EXITED)
                        add_event(r, &e);
        }

        Event e = event_of_service(r, EVENT_OOM_KILL, r->run.oom_usec);

        e.by_own_limit = true;
        if (e.usec > 0 && is_new(r, "memory %" PRIu64, e.usec) && !r->has_oom_kill && !r->is_traced)
                add_event(r, &e);
}

int watch_read_records(Watch *w, sd_bus *bus, uint64_t since_usec) {
        _cleanup_(reading_done) Reading r = { .watch = w,
                                              .kernel.cgroup = w->cgroup,
                                              .is_traced = w->tracer && since_usec > 0 };
        const uint64_t now = clock_usec(CLOCK_MONOTONIC), before = w->records.read_usec;

        int k = run_log_read(bus, &w->unit, &w->plan.sandbox, since_usec, before - MIN(before, OVERLAP_USEC),
                             &r.run);
        if (k >= 0)
                k = kernel_log_read(&r.kernel, r.run.since_usec);
        if (k >= 0)
                k = watch_read(w);
        if (k < 0)
                return k;

        /* What watch_load_unit() has set aside belongs to the last run. */
        if (since_usec == 0 && before == 0)
                w->records.n_refused_forks = 0;

        r.n_earlier = w->diagnosis.n_causes;
        add_kernel_records(&r, now);
        add_ends(&r);

        map_done(&w->records.counted);
        w->records.counted = TAKE(r.counted);
        w->records.read_usec = now;
        return 0;
}
