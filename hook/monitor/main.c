/* SPDX-License-Identifier: MIT */

/* The monitor: sleeps until a unit file changes, the manager reloads, or a gated unit starts or stops. */

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "children.h"
#include "events.h"
#include "forecast.h"
#include "generator/lib/basic/clock.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/gate/kernel-command-line.h"
#include "generator/lib/gate/reserve.h"
#include "hook/journal/unit-log.h"
#include "lost-gates.h"
#include "new-units.h"
#include "replan.h"
#include "sweep.h"

#define NEVER UINT64_MAX

/* Gates are written through this link to the generators' directory. A reload removes it before the generator
 * runs, so nothing that is out of date can replace the generator's files. */
#define LINK_NAME ".until-reload"

/* Files are changed several at a time, and in several steps. */
#define EDIT_PAUSE_MSEC 200

/* Nothing announces the end of a start, so the manager is asked. A stop may be half of a restart that skips
 * the hook, and is followed sooner, but a crowd of stops shares one question. */
#define SWEEP_MSEC 4000
#define SWEEP_PAUSE_MSEC 1000

/* The package manager may still be replacing the other files. */
#define UPGRADE_MSEC 1000

typedef struct Monitor {
        Scope scope;
        Events events;
        NewUnits new_units;
        pid_t forecast;
        uint64_t gate_at, sweep_at, upgrade_at;
        uint64_t last_sweep;
} Monitor;

static void monitor_done(Monitor *m) {
        events_done(&m->events);
        new_units_done(&m->new_units);
}

static void schedule(uint64_t *at, unsigned msec) {
        uint64_t then = now_msec() + msec;

        *at = MIN(*at, then);
}

static bool take_if_due(uint64_t *at) {
        if (*at > now_msec())
                return false;
        *at = NEVER;
        return true;
}

static int ask_version(sd_bus *bus, _unused_ Scope scope, _unused_ void *unused) {
        return manager_version(bus);
}

/* The manager answers only when a reload is over. */
static int await_manager(Scope scope) {
        return manager_ask(scope, ask_version, NULL);
}

static void follow_reload(Monitor *m) {
        _cleanup_free_ char *dir = scope_runtime_path(m->scope, GENERATOR_DIR);

        /* Before any question, so that it is not the directory of a later reload. */
        _cleanup_close_ int fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

        (void) await_manager(m->scope);
        events_watch(&m->events);

        /* The generator has now seen the new units, so their list is out of date. */
        if (m->new_units.gated.n > 0)
                schedule(&m->gate_at, EDIT_PAUSE_MSEC);

        replan_starts(m->scope);
        record_gates(m->scope);
        if (unlinkat(fd, LOAD_DIR_NAME "/" LOAD_FILE_RELOADED, 0) < 0)
                return;

        if (m->forecast > 0)
                (void) kill(m->forecast, SIGTERM);
        m->forecast = run_in_background(m->scope, forecast_refusals, NULL);
}

static void gate_new_units(Monitor *m) {
        _cleanup_free_ char *dir = scope_runtime_path(m->scope, GENERATOR_DIR),
                            *link = path_join(dir, LINK_NAME);

        /* The manager removes the directory if it is empty. */
        (void) mkdir(dir, 0755);
        events_watch(&m->events);
        if (symlink_with_reserve(m->scope, ".", link) >= 0 && await_manager(m->scope) >= 0)
                new_units_gate(&m->new_units, m->scope, link);
        (void) unlink(link);
        new_units_check(&m->new_units, m->scope);

        /* Plans may have been written before their directory was watched. */
        schedule(&m->sweep_at, SWEEP_MSEC);
}

static void sweep(Monitor *m) {
        int r = sweep_plans(m->scope);
        if (r == PLAN_IS_OUTDATED)
                replan_starts(m->scope);
        if (r != PLAN_IS_SPENT)
                schedule(&m->sweep_at, SWEEP_MSEC);
        m->last_sweep = now_msec();
}

static void react(Monitor *m, Event events) {
        if (events & EVENT_PLAN_LOST)
                replan_starts(m->scope);
        if (events & EVENT_RELOAD)
                follow_reload(m);
        if (events & (EVENT_UNIT_FILES | EVENT_PLAN_LOST))
                schedule(&m->gate_at, EDIT_PAUSE_MSEC);
        if (events & EVENT_UNIT_STARTED)
                new_units_check(&m->new_units, m->scope);
        if (events & EVENT_PLAN_WRITTEN)
                schedule(&m->sweep_at, SWEEP_MSEC);
        if (events & (EVENT_PLANNED_UNIT_STOPPED | EVENT_RELOAD))
                m->sweep_at = MIN(m->sweep_at, m->last_sweep + SWEEP_PAUSE_MSEC);
        if (events & EVENT_UPGRADE)
                schedule(&m->upgrade_at, UPGRADE_MSEC);

        if (take_if_due(&m->sweep_at))
                sweep(m);
        if (take_if_due(&m->gate_at))
                gate_new_units(m);
}

static void reap_children(Monitor *m) {
        for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;)
                if (pid == m->forecast)
                        m->forecast = 0;
}

static int run(Scope scope, char **argv) {
        _cleanup_(monitor_done)
                Monitor m = { .scope = scope, .gate_at = NEVER, .sweep_at = NEVER, .upgrade_at = NEVER };

        int r = events_open(scope, &m.events);
        if (r < 0)
                return log_error_errno(r, "Cannot watch the unit files: %m");

        events_watch(&m.events);

        for (r = EVENT_RELOAD | EVENT_UNIT_FILES; r >= 0;) {
                react(&m, (Event) r);
                reap_children(&m);

                /* It takes over after an upgrade, and ends after a removal. */
                if (take_if_due(&m.upgrade_at)) {
                        (void) execv(MONITOR_PATH, argv);
                        return errno == ENOENT ?
                                0 :
                                log_error_errno(errno, "Cannot execute " MONITOR_PATH ": %m");
                }

                uint64_t next = MIN(m.gate_at, MIN(m.sweep_at, m.upgrade_at)), now = now_msec();
                r = events_wait(&m.events, next == NEVER ? -1 : (int) (MAX(next, now) - now));
        }
        return log_error_errno(r, "Cannot wait for changes: %m");
}

int main(int argc, char **argv) {
        if (argc != 2 || argv[1][0] != '/') {
                log_error("Usage: %s RUNTIME-DIR", argv[0]);
                return EXIT_CANNOT_CHECK;
        }
        if (kernel_command_line_mode("") == MODE_NO)
                return EXIT_SUCCESS;

        Scope scope = streq(argv[1], "/run") ? SCOPE_SYSTEM : SCOPE_USER;
        unit_log_errors(scope, MONITOR_UNIT);
        umask(0022);
        return run(scope, argv) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
