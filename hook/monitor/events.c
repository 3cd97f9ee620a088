/* SPDX-License-Identifier: MIT */

/* Watches directories with inotify, and turns what it reports into events. */

#include <assert.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "events.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/gate/gate.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/gate/plan-store.h"
#include "hook/manager/invocations.h"
#include "sweep.h"

#define IN_APPEAR (IN_CREATE | IN_MOVED_TO)
#define IN_EDIT (IN_APPEAR | IN_CLOSE_WRITE | IN_DELETE | IN_MOVED_FROM | IN_DELETE_SELF | IN_MOVE_SELF)

typedef enum Role {
        ROLE_ONE_NAME, /* It waits for an entry to appear. */
        ROLE_UNITS,
        ROLE_PLANS,
        ROLE_INVOCATIONS,
} Role;

/* A directory may have several, which share a descriptor. */
typedef struct Watch {
        int descriptor;
        Role role;
        char *name;
        Event event; /* that the name stands for */
} Watch;

static void on_child(_unused_ int signal_number) {
}

int events_open(Scope scope, Events *ret) {
        sigset_t blocked;

        /* The end of a child interrupts the wait below, and nothing else. */
        sigemptyset(&blocked);
        sigaddset(&blocked, SIGCHLD);
        (void) sigprocmask(SIG_BLOCK, &blocked, NULL);
        (void) sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = on_child }, NULL);

        *ret = (Events){ .scope = scope, .fd = inotify_init1(IN_CLOEXEC) };
        return RET_NERRNO(ret->fd);
}

static void forget_watches(Events *events) {
        FOREACH_ARRAY(watch, events->watches, events->n_watches)
                free(watch->name);
        free(TAKE(events->watches));
        events->n_watches = 0;
}

void events_done(Events *events) {
        forget_watches(events);
        closep(&events->fd);
}

static bool add_watch(Events *events, const char *path, uint32_t mask, Watch watch) {
        assert((watch.role == ROLE_ONE_NAME) == (watch.event != 0));

        watch.descriptor = inotify_add_watch(events->fd, path, mask | IN_MASK_ADD | IN_ONLYDIR);
        if (watch.descriptor < 0) {
                if (errno == ENOSPC)
                        (void) log_warning_errno(
                                errno, "Cannot watch %s: fs.inotify.max_user_watches is used up.", path);
                return false;
        }

        watch.name = xstrdup(watch.name ?: "");
        ARRAY_APPEND(events->watches, events->n_watches, watch);
        return true;
}

/* Where its directory is missing too, this waits for that. */
static void watch_for(Events *events, const char *path, Event event) {
        _cleanup_free_ char *dir = xstrdup(path);

        for (;;) {
                _cleanup_free_ char *name = xstrdup(path_basename(dir));

                if (!path_to_parent(dir) ||
                    add_watch(events, dir, IN_APPEAR, (Watch){ .name = name, .event = event }))
                        return;
        }
}

static void watch_dir(Events *events, const char *path, uint32_t mask, Role role) {
        if (add_watch(events, path, mask, (Watch){ .role = role }))
                return;

        /* It may have appeared in between. */
        watch_for(events, path, EVENT_UNIT_FILES);
        (void) add_watch(events, path, mask, (Watch){ .role = role });
}

static bool is_drop_in_dir(const char *name) {
        return endswith(name, "service.d") || endswith(name, "socket.d");
}

static void watch_unit_dir(Events *events, const char *path) {
        watch_dir(events, path, IN_EDIT, ROLE_UNITS);

        _cleanup_closedir_ DIR *dir = opendir(path);
        if (!dir)
                return;

        FOREACH_DIRENT(entry, dir)
                if (is_drop_in_dir(entry->d_name)) {
                        _cleanup_free_ char *drop_ins = path_join(path, entry->d_name);

                        (void) add_watch(events, drop_ins, IN_EDIT, (Watch){ .role = ROLE_UNITS });
                }
}

void events_watch(Events *events) {
        _cleanup_free_ char *invocations = scope_runtime_path(events->scope, INVOCATION_DIR),
                            *plans = scope_runtime_path(events->scope, PLAN_DIR_NAME);
        _cleanup_(strv_done) Strv search_path = { 0 };

        forget_watches(events);

        scope_search_path(events->scope, &search_path);
        STRV_FOREACH(dir, &search_path)
                if (!path_is_generated(*dir) && !path_is_set_property(*dir))
                        watch_unit_dir(events, *dir);

        /* A reload makes each of these anew, but a directory stays if someone writes to it meanwhile. */
        FOREACH_STRING(name, GENERATOR_DIR, LOAD_DIR, LOAD_DIR "/" LOAD_FILE_RELOADED) {
                _cleanup_free_ char *path = scope_runtime_path(events->scope, name);

                watch_for(events, path, EVENT_RELOAD);
        }
        watch_dir(events, invocations, IN_APPEAR | IN_DELETE, ROLE_INVOCATIONS);
        watch_dir(events, plans, IN_MOVED_TO | IN_DELETE | IN_DELETE_SELF | IN_MOVE_SELF, ROLE_PLANS);
        (void) add_watch(events, LIBEXEC_DIR, IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE,
                         (Watch){ .name = (char *) path_basename(MONITOR_PATH), .event = EVENT_UPGRADE });
}

static bool has_plan(Scope scope, const char *unit) {
        _cleanup_free_ char *instance = gate_hook_instance(unit), *path = plan_store_path(scope, instance);

        return access(path, F_OK) >= 0;
}

static Event interpret(Scope scope, const Watch *watch, uint32_t mask, const char *name) {
        const char *unit = startswith(name, INVOCATION_PREFIX);
        bool is_gone = mask & (IN_DELETE_SELF | IN_MOVE_SELF);

        switch (watch->role) {
        case ROLE_ONE_NAME:
                return streq(name, watch->name) ? watch->event : 0;
        case ROLE_UNITS:
                return is_gone ||
                                (!startswith(name, TEMPORARY_PREFIX) &&
                                 (unit_name_kind(name) != NAME_INVALID || is_drop_in_dir(name) ||
                                  endswith(name, ".conf"))) ?
                        EVENT_UNIT_FILES :
                        0;
        case ROLE_PLANS:
                if (!is_gone && !name_is_of_plan(name))
                        return 0;
                return mask & IN_MOVED_TO ? EVENT_PLAN_WRITTEN : EVENT_PLAN_LOST;
        default:
                if (!unit || unit_is_ours(unit))
                        return 0;
                return mask & IN_APPEAR       ? EVENT_UNIT_STARTED :
                        has_plan(scope, unit) ? EVENT_PLANNED_UNIT_STOPPED :
                                                0;
        }
}

int events_wait(Events *events, int timeout_msec) {
        _Alignas(struct inotify_event) char buffer[16384];
        const struct timespec timeout = { .tv_sec = timeout_msec / 1000,
                                          .tv_nsec = timeout_msec % 1000 * 1000000L };
        unsigned seen = 0;
        sigset_t none;

        sigemptyset(&none);
        int r = RET_NERRNO(ppoll(&(struct pollfd){ .fd = events->fd, .events = POLLIN }, 1,
                                 timeout_msec < 0 ? NULL : &timeout, &none));
        if (r > 0)
                r = RET_NERRNO(read(events->fd, buffer, sizeof(buffer)));
        if (r < 0)
                return r == -EINTR ? 0 : r;

        for (const char *next = buffer; next < buffer + r;) {
                const struct inotify_event *e = (const struct inotify_event *) next;

                if (e->mask & IN_Q_OVERFLOW)
                        seen |= EVENT_RELOAD | EVENT_PLAN_LOST;
                FOREACH_ARRAY(watch, events->watches, events->n_watches)
                        if (watch->descriptor == e->wd)
                                seen |= interpret(events->scope, watch, e->mask, e->len > 0 ? e->name : "");
                next += sizeof(*e) + e->len;
        }
        return (int) seen;
}
