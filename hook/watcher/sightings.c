/* SPDX-License-Identifier: MIT */

/* Uses the diagnosis only for the last few seconds, and passes each cause on to the denials that are kept.
 */

#include "sightings.h"
#include "generator/lib/basic/clock.h"
#include "hook/watch/event-text.h"

/* Most processes that fail for a denial do so at once. */
#define HOLD_MSEC 3000

/* With so many causes, the diagnosis begins to leave some out. */
#define CAUSES_MAX 64

void sightings_done(Sightings *s) {
        FOREACH_ARRAY(held, s->held, s->n_held)
                free(held->event);
        free(TAKE(s->held));
        s->n_held = 0;
}

static void hold_new_causes(Sightings *s, const Event *e, bool by_newcomer) {
        const Diagnosis *d = &s->watch->diagnosis;

        while (s->n_held < d->n_causes)
                ARRAY_APPEND(s->held, s->n_held, (Held){ 0 });

        for (size_t i = 0; i < d->n_causes; i++) {
                const Cause *cause = d->causes[i];
                Held *held = s->held + i;

                if (cause->count == 0 || (held->due_msec != 0 && held->harm == cause->denial.harm))
                        continue;

                replace_string(&held->event, e ? event_format(e) : NULL);
                held->by_newcomer = by_newcomer;
                held->due_msec = now_msec() + (cause->denial.harm < HARM_LOST_DATA ? HOLD_MSEC : 0);
                held->harm = cause->denial.harm;
        }
}

/* What is denied in a trial is for "diagnose" to report. */
static bool is_in_trial(const Sightings *s, bool by_newcomer) {
        return unit_is_in_trial(&s->watch->unit) || (!by_newcomer && s->start->in_trial);
}

static Sandbox sandbox_of(const Sightings *s, bool by_newcomer) {
        return by_newcomer ? s->watch->plan.sandbox : settings_in_force(s->watch, s->start);
}

void sightings_add_event(Sightings *s, const Event *e, uint64_t main_pid) {
        bool by_newcomer = start_settings_is_newcomer(s->start, e, main_pid);

        if (is_in_trial(s, by_newcomer))
                return;

        const Sandbox sandbox = sandbox_of(s, by_newcomer);
        Blame blame = watch_blame(s->watch, &e->actor);

        blame.sandbox = &sandbox;
        diagnosis_add_event(&s->watch->diagnosis, &blame, e);
        hold_new_causes(s, e, by_newcomer);
}

static void pass_on(Sightings *s, size_t i, bool service_failed) {
        Cause *cause = s->watch->diagnosis.causes[i];
        Held *held = s->held + i;
        const Sandbox sandbox = sandbox_of(s, held->by_newcomer);

        keep_sighting(s->kept,
                      &(Sighting){ .cause = cause,
                                   .event = held->event,
                                   .sandbox = &sandbox,
                                   .service_failed = service_failed },
                      s->news);
        cause->count = 0;
        held->due_msec = 0;
        held->need = cause->need;
}

void sightings_add_failure(Sightings *s, uint64_t since_usec) {
        Diagnosis *d = &s->watch->diagnosis;
        bool any_was_fatal = false;

        hold_new_causes(s, /* e= */ NULL, /* by_newcomer= */ s->start->are_kept);
        diagnosis_add_failure(d, NEED_SERVICE_FAILED, since_usec);

        /* Then a helper that failed just before was not the reason. */
        FOREACH_CAUSE(cause, d)
                any_was_fatal |= (*cause)->last_usec >= since_usec && (*cause)->need == NEED_FATAL;

        for (size_t i = 0; i < s->n_held; i++)
                if (d->causes[i]->last_usec >= since_usec)
                        pass_on(s, i, /* service_failed= */ !any_was_fatal);
}

bool sightings_pass_on(Sightings *s, bool all) {
        const uint64_t now = all ? UINT64_MAX : now_msec();
        Diagnosis *d = &s->watch->diagnosis;
        bool any_is_held = false, any_was_due = false;

        for (size_t i = 0; i < s->n_held; i++) {
                const Held *held = s->held + i;
                bool is_due = held->due_msec != 0 && held->due_msec <= now;

                if (is_due || d->causes[i]->need > held->need)
                        pass_on(s, i, /* service_failed= */ false);
                any_was_due |= is_due;
                any_is_held |= held->due_msec != 0;
        }

        /* In a flood there is always one that is held. */
        if (s->n_held < CAUSES_MAX || (any_is_held && (!any_was_due || d->n_left_out == 0)))
                return any_is_held;

        for (size_t i = 0; i < s->n_held; i++)
                if (s->held[i].due_msec != 0)
                        pass_on(s, i, /* service_failed= */ false);
        sightings_done(s);
        diagnosis_done(d);
        return false;
}

void sightings_end_run(Sightings *s) {
        for (size_t i = 0; i < s->n_held; i++) {
                Held *held = s->held + i;

                if (held->due_msec != 0 && !held->by_newcomer)
                        pass_on(s, i, /* service_failed= */ false);
                if (held->due_msec == 0)
                        s->watch->diagnosis.causes[i]->need = held->need = NEED_NONE;
                held->by_newcomer = false;
        }
}
