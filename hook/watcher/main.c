/* SPDX-License-Identifier: MIT */

/* The watcher: logs what one service's sandbox denies, and records what the service uses. */

#include <signal.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "generator/lib/basic/log.h"
#include "hook/files/subject.h"
#include "hook/manager/unit-news.h"
#include "service.h"
#include "watchers.h"

/* For what another try would not mend. The unit's RestartPreventExitStatus= has it. */
#define EXIT_CANNOT_WATCH 2

#define TICK_USEC 1000000

typedef struct Watcher {
        sd_event *event;
        sd_event_source *tick;
        UnitNews news;
        Service service;
} Watcher;

static void watcher_done(Watcher *w) {
        unit_news_done(&w->news);
        sd_event_source_unref(w->tick);
        sd_event_unref(w->event);
        service_done(&w->service);
}

/* The timer runs only while something waits. */
static void catch_up(Watcher *w) {
        if (w->service.error < 0)
                (void) sd_event_exit(w->event, w->service.error);
        else if (service_catch_up(&w->service) && sd_event_source_get_enabled(w->tick, NULL) == 0) {
                (void) sd_event_source_set_time_relative(w->tick, TICK_USEC);
                (void) sd_event_source_set_enabled(w->tick, SD_EVENT_ONESHOT);
        }
}

static void on_news(News news, void *userdata) {
        Watcher *w = userdata;

        if (news == NEWS_RELOAD)
                service_reload_settings(&w->service);
        else
                service_follow_state(&w->service);
        catch_up(w);
}

static int on_events(_unused_ sd_event_source *s, _unused_ int fd, _unused_ uint32_t mask, void *userdata) {
        Watcher *w = userdata;

        service_read_events(&w->service, /* all= */ false);
        catch_up(w);
        return 0;
}

static int on_tick(sd_event_source *s, _unused_ uint64_t usec, void *userdata) {
        return on_events(s, -1, 0, userdata);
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
            (r = sd_event_add_io(w->event, &events, watch_fd(&w->service.watch), EPOLLIN, on_events, w)) <
                    0 ||
            (r = sd_event_source_set_priority(events, SD_EVENT_PRIORITY_NORMAL + 1)) < 0 ||
            (r = sd_event_source_set_floating(events, true)) < 0)
                return r;

        sd_event_source_unref(events);
        return unit_news_open(&w->news, w->event);
}

static int watch(const char *id) {
        _cleanup_(watcher_done) Watcher w = { .news = { .id = id, .handler = on_news, .userdata = &w } };

        int r = service_open(&w.service, id, &w.news.state);
        if (r < 0)
                return r;

        r = open_event_loop(&w);
        if (r < 0)
                return log_error_errno(r, "Cannot follow the state of %s: %m", id);

        service_join(&w.service);
        if (w.service.error < 0)
                return w.service.error;

        catch_up(&w);
        (void) sd_notifyf(/* unset_environment= */ false, "READY=1\nSTATUS=Watching %s.", id);
        r = sd_event_loop(w.event);
        service_leave(&w.service);
        return r;
}

static char *find_service(const char *instance) {
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };

        unit_tree_scan_scope(&tree, SCOPE_SYSTEM);
        return watched_service(&tree, instance);
}

int main(int argc, char **argv) {
        if (argc != 2 || argv[1][0] == '-') {
                log_error("Usage: %s SERVICE", argv[0]);
                return EXIT_CANNOT_WATCH;
        }

        _cleanup_free_ char *id = find_service(argv[1]);
        if (!id) {
                log_error("There is no service %s to watch. Name one as in " WATCHER_PREFIX
                          "nginx.service, or a template's instance as in " WATCHER_PREFIX
                          "postgresql@17-main.service.",
                          argv[1]);
                return EXIT_CANNOT_WATCH;
        }

        umask(0022);
        int r = watch(id);
        return r == -EOPNOTSUPP ? EXIT_CANNOT_WATCH : r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
