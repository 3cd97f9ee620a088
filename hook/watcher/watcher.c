/* SPDX-License-Identifier: MIT */

/* The event loop: the tracer's events, the manager's news of the service, and a timer for what is due. */

#include <inttypes.h>
#include <signal.h>
#include <systemd/sd-daemon.h>

#include "generator/lib/basic/clock.h"
#include "hook/manager/unit-news.h"
#include "sightings.h"
#include "store.h"
#include "watcher.h"

#define TICK_MSEC 1000

/* The least time between two of these. */
#define RECORD_MSEC 10000
#define LOAD_MSEC 5000
#define LOSS_REPORT_MSEC (10 * 60 * 1000)

/* A service of Type=simple is active even before systemd tries to run it. */
#define GOOD_RUN_MSEC 3000

/* A service that was up is not taken to have failed for an earlier denial. */
#define FAILURE_MSEC 10000

/* One invocation of the service. */
typedef struct Run {
        char *id;
        bool is_over;
        bool start_was_seen;
        bool was_up;
        uint64_t start_usec;   /* CLOCK_MONOTONIC */
        uint64_t good_at_msec; /* or 0 */
} Run;

typedef struct Watcher {
        const char *id;
        sd_event *event;
        sd_event_source *tick;

        Watch watch;
        UnitNews news;
        StartSettings start;
        Sightings sightings;
        Store store;
        Run run;

        uint64_t main_pid;
        SubState sub_state;
        uint64_t load_msec;
        bool may_have_changed;

        uint64_t n_lost; /* as the tracer counts them, when it was last reported */
        uint64_t loss_report_msec;
} Watcher;

static void watcher_done(Watcher *w) {
        unit_news_done(&w->news);
        sd_event_source_unref(w->tick);
        sd_event_unref(w->event);
        sightings_done(&w->sightings);
        start_settings_done(&w->start);
        store_done(&w->store);
        watch_done(&w->watch);
        free(w->run.id);
}

static void exit_on_error(Watcher *w, int r) {
        if (r < 0)
                (void) sd_event_exit(w->event, r);
}

static void take_event(const Event *e, void *userdata) {
        Watcher *w = userdata;

        sightings_add_event(&w->sightings, e, w->main_pid);
        usage_add_event(&w->store.usage, e);
}

static void read_events(Watcher *w, bool all) {
        int r = all ? watch_flush(&w->watch) : watch_read(&w->watch);

        exit_on_error(w, r < 0 ? log_error_errno(r, "Cannot read the kernel's events: %m") : 0);
}

/* Returns whether there are some that have to wait. */
static bool report_lost_events(Watcher *w, bool at_once) {
        uint64_t n_lost = tracer_lost(w->watch.tracer),
                 n_new = n_lost - (n_lost < w->n_lost ? 0 : w->n_lost);

        if (n_lost > 0 || tracer_lost_uses(w->watch.tracer) > 0)
                usage_add_name(&w->store.usage, NAME_SEEN, "lost-events");
        if (n_new == 0)
                return false;
        if (!at_once && now_msec() < w->loss_report_msec)
                return true;

        store_log(&w->store, LOG_WARNING,
                  "The watcher could not keep up, and lost %" PRIu64 " events. A denial may be among them.",
                  n_new);
        w->store.denials.n_lost += n_new;
        w->store.denials.has_changed = true;
        w->n_lost = n_lost;
        w->loss_report_msec = now_msec() + LOSS_REPORT_MSEC;
        return false;
}

static bool is_in_trial(const Watcher *w) {
        return w->start.in_trial || unit_is_in_trial(&w->watch.unit);
}

static Evidence *outside_of(const Actor *actor, void *watch) {
        return watch_blame(watch, actor).outside;
}

static void forget_mended(Watcher *w, bool is_new_run) {
        const Sandbox sandbox = settings_in_force(&w->watch, &w->start);

        if (!is_in_trial(w))
                keep_unmended(&w->store.denials,
                              &(InForce){ .unit = w->id,
                                          .sandbox = &sandbox,
                                          .is_new_run = is_new_run,
                                          .outside_for = outside_of,
                                          .userdata = &w->watch },
                              &w->store.news);
}

static void note_good_run(Watcher *w) {
        if (!is_in_trial(w))
                keep_after_good_run(&w->store.denials, &w->store.news);
        w->run.good_at_msec = 0;
}

static int load_settings(Watcher *w) {
        int r = settings_load(&w->watch, w->id, &w->start);

        w->load_msec = now_msec();
        w->may_have_changed = false;
        if (r >= 0)
                store_publish_counts(&w->store, &w->watch.plan.policy);
        exit_on_error(w, r);
        return r;
}

/* A unit that was not loaded may have changed with no reload. */
static void take_start_settings(Watcher *w) {
        if (load_settings(w) < 0)
                return;

        w->main_pid = 0;
        read_events(w, /* all= */ true);
        sightings_end_run(&w->sightings);
        start_settings_done(&w->start);
        start_settings_save(&w->watch, w->run.id);
        forget_mended(w, /* is_new_run= */ true);
}

static void reload_settings(Watcher *w) {
        /* The main process is still to come, and will have them. */
        if (!w->run.is_over && w->sub_state == SUB_STATE_BEFORE_MAIN)
                take_start_settings(w);
        else if (load_settings(w) >= 0 && !w->run.is_over)
                forget_mended(w, /* is_new_run= */ false);
}

static void begin_run(Watcher *w, bool start_was_seen) {
        free(w->run.id);
        w->run = (Run){ .id = xstrdup(w->news.state.invocation_id),
                        .start_was_seen = start_was_seen,
                        .start_usec = w->news.state.inactive_exit_monotonic };
}

static int read_records(sd_bus *bus, _unused_ Scope scope, void *userdata) {
        Watcher *w = userdata;

        return watch_read_records(&w->watch, bus, w->run.start_usec);
}

/* Such a signal comes from someone else, or with a denial of its own. */
static bool was_told_to_die(const UnitState *state) {
        return streq(state->result, "signal") &&
                (state->main_status == SIGKILL || state->main_status == SIGTERM ||
                 state->main_status == SIGINT || state->main_status == SIGHUP);
}

static void end_run(Watcher *w) {
        const UnitState *state = &w->news.state;
        uint64_t recently = (MAX(now_msec(), FAILURE_MSEC) - FAILURE_MSEC) * 1000;

        read_events(w, /* all= */ true);
        if (streq(state->result, "success")) {
                if (w->run.start_was_seen)
                        usage_add_name(&w->store.usage, NAME_SEEN, "start");
                usage_add_name(&w->store.usage, NAME_SEEN, "stop");
                note_good_run(w);
        } else if (!is_in_trial(w) && !was_told_to_die(state)) {
                (void) manager_ask(SCOPE_SYSTEM, read_records, w);
                sightings_add_failure(&w->sightings, MAX(w->run.start_usec, w->run.was_up ? recently : 0));
        }

        w->run.is_over = true;
        w->run.good_at_msec = 0;
        store_save_record(&w->store);
}

static bool has_ended(const UnitState *state) {
        return active_state_is_stopped(state->active_state) || state->sub_state == SUB_STATE_AUTO_RESTART;
}

static void follow_state(Watcher *w) {
        const UnitState *state = &w->news.state;

        /* All that "systemctl set-property" announces is a change without a new state. */
        w->may_have_changed |= !w->run.is_over && state->sub_state == SUB_STATE_RUNNING &&
                w->sub_state == SUB_STATE_RUNNING;
        w->sub_state = state->sub_state;

        /* A new ID is announced before the state that goes with it. */
        if (!has_ended(state) && !streq(state->invocation_id, w->run.id)) {
                begin_run(w, /* start_was_seen= */ true);
                take_start_settings(w);
        }
        w->main_pid = state->main_pid;
        if (w->run.is_over)
                return;

        if (state->active_state == ACTIVE_STATE_ACTIVE && !w->run.was_up) {
                w->run.was_up = true;
                w->run.good_at_msec = now_msec() + GOOD_RUN_MSEC;
        }
        if (state->active_state == ACTIVE_STATE_RELOADING)
                usage_add_name(&w->store.usage, NAME_SEEN, "reload");
        if (has_ended(state))
                end_run(w);
}

static bool is_due(uint64_t msec, bool *any_waits) {
        *any_waits |= now_msec() < msec;
        return now_msec() >= msec;
}

/* Does what is due. The timer runs only while something is not. */
static void catch_up(Watcher *w) {
        Store *store = &w->store;
        bool any_waits = false;

        if (w->may_have_changed && is_due(w->load_msec + LOAD_MSEC, &any_waits))
                reload_settings(w);

        if (w->run.good_at_msec != 0 && is_due(w->run.good_at_msec, &any_waits)) {
                if (w->run.start_was_seen)
                        usage_add_name(&store->usage, NAME_SEEN, "start");
                note_good_run(w);
        }

        any_waits |= sightings_pass_on(&w->sightings);
        any_waits |= report_lost_events(w, /* at_once= */ false);
        store_save_denials(store, &w->watch.plan.policy);

        if (store->usage.has_grown && store->record_path &&
            is_due(store->record_msec + RECORD_MSEC, &any_waits))
                store_save_record(store);

        if ((any_waits || store->denials_error < 0 || store->record_error < 0) &&
            sd_event_source_get_enabled(w->tick, NULL) == 0) {
                (void) sd_event_source_set_time_relative(w->tick, TICK_MSEC * 1000);
                (void) sd_event_source_set_enabled(w->tick, SD_EVENT_ONESHOT);
        }
}

static void on_news(News news, void *userdata) {
        Watcher *w = userdata;

        if (news == NEWS_RELOAD)
                reload_settings(w);
        else
                follow_state(w);
        catch_up(w);
}

static int on_events(_unused_ sd_event_source *s, _unused_ int fd, _unused_ uint32_t mask, void *userdata) {
        read_events(userdata, /* all= */ false);
        catch_up(userdata);
        return 0;
}

static int on_tick(sd_event_source *s, _unused_ uint64_t usec, void *userdata) {
        return on_events(s, -1, 0, userdata);
}

/* The settings of a run that began before are those that a watcher saved, or else those that are loaded. */
static void join_run(Watcher *w) {
        const UnitState *state = &w->news.state;

        begin_run(w, /* start_was_seen= */ false);
        w->run.is_over = has_ended(state) && streq(state->result, "success");
        w->sub_state = SUB_STATE_OTHER;

        if (!start_settings_restore(&w->watch, w->run.id, &w->start) && !has_ended(state)) {
                start_settings_save(&w->watch, w->run.id);
                forget_mended(w, /* is_new_run= */ true);
        } else if (!has_ended(state))
                forget_mended(w, /* is_new_run= */ false);
        follow_state(w);
}

static int open_event_loop(Watcher *w) {
        sd_event_source *events;
        sigset_t signals;
        int r;

        sigemptyset(&signals);
        sigaddset(&signals, SIGTERM);
        sigaddset(&signals, SIGINT);
        (void) sigprocmask(SIG_BLOCK, &signals, NULL);

        /* The news comes first: it says which settings the events are under, and a flood must not hold it
         * up. */
        if ((r = sd_event_default(&w->event)) < 0 ||
            (r = sd_event_add_signal(w->event, NULL, SIGTERM, NULL, NULL)) < 0 ||
            (r = sd_event_add_signal(w->event, NULL, SIGINT, NULL, NULL)) < 0 ||
            (r = sd_event_add_time_relative(w->event, &w->tick, CLOCK_MONOTONIC, 0, 0, on_tick, w)) < 0 ||
            (r = sd_event_add_io(w->event, &events, watch_fd(&w->watch), EPOLLIN, on_events, w)) < 0 ||
            (r = sd_event_source_set_priority(events, SD_EVENT_PRIORITY_NORMAL + 1)) < 0 ||
            (r = sd_event_source_set_floating(events, true)) < 0)
                return r;

        sd_event_source_unref(events);
        return unit_news_open(&w->news, w->event);
}

int watch_service(const char *id) {
        _cleanup_(watcher_done) Watcher w = {
                .id = id,
                .news = { .id = id, .handler = on_news, .userdata = &w },
                .sightings = { .watch = &w.watch,
                               .start = &w.start,
                               .kept = &w.store.denials,
                               .news = &w.store.news },
        };

        if (store_open(id, &w.store) < 0 || watch_open(&w.watch) < 0)
                return EXIT_FAILURE;
        if (!w.watch.tracer) {
                store_log(&w.store, LOG_ERR, "Cannot watch %s. %s", id, w.watch.why_untraced);
                return EXIT_CANNOT_WATCH;
        }
        if (tracer_blind_to(w.watch.tracer))
                log_warning("This kernel does not show %s.", tracer_blind_to(w.watch.tracer));

        w.watch.on_event = take_event;
        w.watch.userdata = &w;
        w.watch.handler_blames = true;

        int r = open_event_loop(&w);
        if (r < 0)
                (void) log_error_errno(r, "Cannot follow the state of %s: %m", id);
        if (r < 0 || load_settings(&w) < 0)
                return EXIT_FAILURE;

        join_run(&w);
        catch_up(&w);
        (void) sd_notifyf(/* unset_environment= */ false, "READY=1\nSTATUS=Watching %s.", id);
        r = sd_event_loop(w.event);

        read_events(&w, /* all= */ true);
        sightings_end_run(&w.sightings);
        (void) sightings_pass_on(&w.sightings);
        (void) report_lost_events(&w, /* at_once= */ true);
        store_save_denials(&w.store, &w.watch.plan.policy);
        store_save_record(&w.store);
        return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
