/* SPDX-License-Identifier: MIT */

/* At a start it takes the settings and forgets what they mend. At an end it blames a failure. */

#include <inttypes.h>
#include <signal.h>

#include "generator/lib/basic/clock.h"
#include "service.h"

/* The least time between two of these. */
#define WRITE_MSEC 10000
#define LOAD_MSEC 5000
#define RECORDS_MSEC 2000
#define LOSS_REPORT_MSEC 600000

/* A service of Type=simple is active even before systemd tries to run it. */
#define GOOD_RUN_MSEC 3000

/* A service that was up is not taken to have failed for an earlier denial. */
#define FAILURE_MSEC 10000

static void take_event(const Event *e, void *userdata) {
        Service *s = userdata;

        sightings_add_event(&s->sightings, e, s->main_pid);
        usage_add_event(&s->store.usage, e);
}

void service_read_events(Service *s, bool all) {
        int r = all ? watch_flush(&s->watch) : watch_read(&s->watch);

        if (r < 0)
                s->error = log_error_errno(r, "Cannot read the kernel's events: %m");
}

/* Returns whether there are some that have to wait. */
static bool report_lost_events(Service *s, bool at_once) {
        uint64_t n_lost = tracer_lost(s->watch.tracer),
                 n_new = n_lost - (n_lost < s->n_lost ? 0 : s->n_lost);

        if (n_lost > 0 || tracer_lost_uses(s->watch.tracer) > 0)
                usage_add_name(&s->store.usage, NAME_SEEN, "lost-events");
        if (n_new == 0)
                return false;
        if (!at_once && now_msec() < s->loss_report_msec)
                return true;

        store_log(&s->store, LOG_WARNING,
                  "The watcher could not keep up, and lost %" PRIu64 " events. A denial may be among them.",
                  n_new);
        s->store.denials.n_lost += n_new;
        s->store.denials.has_changed = true;
        s->n_lost = n_lost;
        s->loss_report_msec = now_msec() + LOSS_REPORT_MSEC;
        return false;
}

static bool is_in_trial(const Service *s) {
        return s->start.in_trial || unit_is_in_trial(&s->watch.unit);
}

static Evidence *outside_of(const Actor *actor, void *watch) {
        return watch_blame(watch, actor).outside;
}

static void forget_mended(Service *s, bool is_new_run) {
        const Sandbox sandbox = settings_in_force(&s->watch, &s->start);

        if (!is_in_trial(s))
                keep_unmended(&s->store.denials,
                              &(InForce){ .unit = s->id,
                                          .sandbox = &sandbox,
                                          .is_new_run = is_new_run,
                                          .outside_for = outside_of,
                                          .userdata = &s->watch },
                              &s->store.news);
}

static void note_good_run(Service *s) {
        if (!is_in_trial(s))
                keep_after_good_run(&s->store.denials, &s->store.news);
        s->run.good_at_msec = 0;
}

static int load_settings(Service *s) {
        int r = settings_load(&s->watch, s->id, &s->start);

        s->load_msec = now_msec() + LOAD_MSEC;

        s->may_have_changed = false;
        if (r >= 0)
                store_publish_counts(&s->store, &s->watch.plan.policy);
        else
                s->error = r;
        return r;
}

/* A unit that was not loaded may have changed with no reload. */
static void take_start_settings(Service *s) {
        if (load_settings(s) < 0)
                return;

        s->main_pid = 0;
        service_read_events(s, /* all= */ true);
        sightings_end_run(&s->sightings);
        start_settings_done(&s->start);
        start_settings_save(&s->watch, s->run.id);
        forget_mended(s, /* is_new_run= */ true);
}

void service_reload_settings(Service *s) {
        s->records_msec = 0;

        /* The main process is still to come, and will have them. */
        if (!s->run.is_over && s->sub_state == SUB_STATE_BEFORE_MAIN)
                take_start_settings(s);
        else if (load_settings(s) >= 0 && !s->run.is_over)
                forget_mended(s, /* is_new_run= */ false);
}

static void begin_run(Service *s, bool start_was_seen) {
        free(s->run.id);
        s->run = (Run){ .id = xstrdup(s->state->invocation_id),
                        .start_was_seen = start_was_seen,
                        .start_usec = unit_state_run_began(s->state) };
}

static int read_records(sd_bus *bus, _unused_ Scope scope, void *userdata) {
        Service *s = userdata;

        return watch_read_records(&s->watch, bus, s->run.start_usec);
}

/* Such a signal comes from someone else, or with a denial of its own. A shell or a JVM adds 128 to it. */
static bool was_told_to_die(const UnitState *state) {
        uint64_t sig = streq(state->result, "signal") ? state->main_status :
                streq(state->result, "exit-code")     ? state->main_status - 128 :
                                                        0;

        return sig == SIGKILL || sig == SIGTERM || sig == SIGINT || sig == SIGHUP;
}

static void end_run(Service *s) {
        const UnitState *state = s->state;
        uint64_t recently = (MAX(now_msec(), FAILURE_MSEC) - FAILURE_MSEC) * 1000;

        service_read_events(s, /* all= */ true);
        if (streq(state->result, "success")) {
                if (s->run.start_was_seen)
                        usage_add_name(&s->store.usage, NAME_SEEN, "start");
                usage_add_name(&s->store.usage, NAME_SEEN, "stop");
                note_good_run(s);
        } else if (!is_in_trial(s) && !was_told_to_die(state)) {
                /* They are slow to read, and a loop of restarts only repeats them. */
                if (now_msec() >= s->records_msec) {
                        (void) manager_ask(SCOPE_SYSTEM, read_records, s);
                        s->records_msec = now_msec() + RECORDS_MSEC;
                }
                sightings_add_failure(&s->sightings, MAX(s->run.start_usec, s->run.was_up ? recently : 0));
        }

        s->run.is_over = true;
        s->run.good_at_msec = 0;
        store_save_record(&s->store);
}

static bool has_ended(const UnitState *state) {
        return active_state_is_stopped(state->active_state) || state->sub_state == SUB_STATE_AUTO_RESTART;
}

void service_follow_state(Service *s) {
        const UnitState *state = s->state;

        /* All that "systemctl set-property" announces is a change without a new state. */
        s->may_have_changed |= !s->run.is_over && state->sub_state == SUB_STATE_RUNNING &&
                s->sub_state == SUB_STATE_RUNNING;
        s->sub_state = state->sub_state;

        /* A new ID is announced before the state that goes with it. */
        if (!has_ended(state) && !streq(state->invocation_id, s->run.id)) {
                begin_run(s, /* start_was_seen= */ true);
                take_start_settings(s);
        }
        s->main_pid = state->main_pid;
        if (s->run.is_over)
                return;

        if (state->active_state == ACTIVE_STATE_ACTIVE && !s->run.was_up) {
                s->run.was_up = true;
                s->run.good_at_msec = now_msec() + GOOD_RUN_MSEC;
        }
        if (state->active_state == ACTIVE_STATE_RELOADING)
                usage_add_name(&s->store.usage, NAME_SEEN, "reload");
        if (has_ended(state))
                end_run(s);
}

static bool is_due(uint64_t msec, bool *any_waits) {
        *any_waits |= now_msec() < msec;
        return now_msec() >= msec;
}

bool service_catch_up(Service *s) {
        Store *store = &s->store;
        bool any_waits = false;

        if (s->may_have_changed && is_due(s->load_msec, &any_waits))
                service_reload_settings(s);

        if (s->run.good_at_msec != 0 && is_due(s->run.good_at_msec, &any_waits)) {
                if (s->run.start_was_seen)
                        usage_add_name(&store->usage, NAME_SEEN, "start");
                note_good_run(s);
        }

        any_waits |= sightings_pass_on(&s->sightings, /* all= */ false);
        any_waits |= report_lost_events(s, /* at_once= */ false);
        store_save_denials(store, &s->watch.plan.policy);

        if (store->usage.has_grown && store->record_path &&
            is_due(store->record_msec + WRITE_MSEC, &any_waits))
                store_save_record(store);

        return any_waits || store->denials_error < 0 || store->record_error < 0;
}

/* The settings of a run that began before are those that a watcher saved, or else those that are loaded. */
void service_join(Service *s) {
        const UnitState *state = s->state;

        if (load_settings(s) < 0)
                return;

        begin_run(s, /* start_was_seen= */ false);
        s->run.is_over = has_ended(state) && streq(state->result, "success");
        s->sub_state = SUB_STATE_OTHER;

        if (!start_settings_restore(&s->watch, s->run.id, &s->start) && !has_ended(state)) {
                start_settings_save(&s->watch, s->run.id);
                forget_mended(s, /* is_new_run= */ true);
        } else if (!has_ended(state))
                forget_mended(s, /* is_new_run= */ false);
        service_follow_state(s);
}

void service_leave(Service *s) {
        service_read_events(s, /* all= */ true);
        (void) sightings_pass_on(&s->sightings, /* all= */ true);
        (void) report_lost_events(s, /* at_once= */ true);
        store_save_denials(&s->store, &s->watch.plan.policy);
        store_save_record(&s->store);
}

int service_open(Service *s, const char *id, const UnitState *state) {
        int r;

        *s = (Service){
                .id = id,
                .state = state,
                .sightings = { .watch = &s->watch,
                               .start = &s->start,
                               .kept = &s->store.denials,
                               .news = &s->store.news },
        };
        if ((r = store_open(id, &s->store)) < 0 || (r = watch_open(&s->watch)) < 0)
                return r;

        if (!s->watch.tracer) {
                store_log(&s->store, LOG_ERR, "Cannot watch %s: %s", id, s->watch.why_untraced);
                return -EOPNOTSUPP;
        }
        if (tracer_blind_to(s->watch.tracer))
                log_warning("This kernel does not show %s.", tracer_blind_to(s->watch.tracer));

        s->watch.on_event = take_event;
        s->watch.userdata = s;
        s->watch.handler_blames = true;
        return 0;
}

void service_done(Service *s) {
        sightings_done(&s->sightings);
        start_settings_done(&s->start);
        store_done(&s->store);
        watch_done(&s->watch);
        free(s->run.id);
}
