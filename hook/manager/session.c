/* SPDX-License-Identifier: MIT */

/* The calls of the verbs, each with the message for its failure. */

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "generator/lib/basic/log.h"
#include "generator/lib/unit/unit-name.h"
#include "properties.h"
#include "session.h"
#include "unit-list.h"

/* A reload runs every generator, and sd-bus would give up after 25 seconds. */
#define CALL_TIMEOUT_USEC (UINT64_C(300) * 1000000)
#define POLL_MSEC 200

static int scan_tree(Session *session) {
        _cleanup_(strv_done) Strv search_path = { 0 };

        int r = manager_search_path(session->bus, &search_path);
        if (r < 0)
                return log_error_errno(r, "Cannot ask the service manager for its search path: %m");

        unit_tree_done(&session->tree);
        unit_tree_scan(&session->tree, "", &search_path, TREE_WHOLE);
        return 0;
}

int session_open(Scope scope, Session *ret) {
        ret->scope = scope;

        if (scope == SCOPE_SYSTEM && geteuid() != 0)
                return log_error_errno(EPERM,
                                       "This needs root. Use sudo, or --user for your own services. "
                                       "\"lint\" and --dry-run need no privileges.");

        int r = manager_connect(scope, &ret->bus);
        if (r >= 0)
                r = sd_bus_set_method_call_timeout(ret->bus, CALL_TIMEOUT_USEC);
        if (r < 0)
                return log_error_errno(
                        r,
                        "Cannot reach the %s service manager: %m. \"lint\" and --dry-run work without one.",
                        scope == SCOPE_USER ? "user's" : "system's");

        r = scan_tree(ret);
        if (r < 0)
                return r;

        dir_index_scan(&ret->index, "", &ret->tree.dirs);
        return 0;
}

void session_done(Session *session) {
        sd_bus_close_unref(session->bus);
        unit_tree_done(&session->tree);
        dir_index_done(&session->index);
}

int session_manager_pid(const Session *session) {
        struct ucred peer;
        socklen_t size = sizeof(peer);

        int r = RET_NERRNO(getsockopt(sd_bus_get_fd(session->bus), SOL_SOCKET, SO_PEERCRED, &peer, &size));
        return r < 0 ? r : peer.pid;
}

/* Drops the reply. */
static int call(const Session *session, const char *method, const char *types, ...) {
        _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
        va_list ap;

        va_start(ap, types);
        int r = sd_bus_call_methodv(session->bus, MANAGER_DESTINATION, MANAGER_PATH, INTERFACE_MANAGER,
                                    method, &error, NULL, types, ap);
        va_end(ap);

        /* A unit that is gone needs no stopping. */
        if (r < 0 && !streq(method, "StartUnit") &&
            sd_bus_error_has_name(&error, MANAGER_DESTINATION ".NoSuchUnit"))
                return 0;
        if (r < 0)
                return log_error_errno(r, "The service manager refused %s: %s", method,
                                       error.message ?: strerror(-r));
        return 0;
}

int session_reload(Session *session) {
        int r = call(session, "Reload", "");

        return r < 0 ? r : scan_tree(session);
}

/* With "fail", nobody's queued job gives way to ours. */
int session_start_unit(const Session *session, const char *unit) {
        return call(session, "StartUnit", "ss", unit, "fail");
}

int session_stop_unit(const Session *session, const char *unit, bool replace_job) {
        return call(session, "StopUnit", "ss", unit, replace_job ? "replace" : "fail");
}

int session_reset_failed_unit(const Session *session, const char *unit) {
        return call(session, "ResetFailedUnit", "s", unit);
}

int session_unit_state(const Session *session, const char *unit, UnitProperty wanted, UnitState *state) {
        int r = unit_state_fetch(session->bus, unit, wanted, state);

        return r < 0 ? log_error_errno(r, "Cannot ask the service manager about %s: %m", unit) : 0;
}

static int list_units(const Session *session, const char *pattern, UnitList *ret) {
        int r = unit_list_fetch(session->bus, pattern, ret);

        return r < 0 ? log_error_errno(r, "Cannot list the service manager's units: %m") : 0;
}

int session_unit_activity(const Session *session, const char *name) {
        _cleanup_(unit_list_done) UnitList list = { 0 };

        int r = list_units(session, name, &list);
        if (r < 0)
                return r;

        const ListedUnit unit = unit_list_get(&list, name);
        if (unit.job != 0)
                return ACTIVITY_CHANGING;
        if (active_state_is_stopped(unit.active_state))
                return ACTIVITY_STOPPED;
        return unit.active_state == ACTIVE_STATE_ACTIVE ? ACTIVITY_UP : ACTIVITY_CHANGING;
}

int session_list_running_services(const Session *session, Strv *ret) {
        _cleanup_(unit_list_done) UnitList list = { 0 };

        int r = list_units(session, "*" SERVICE_SUFFIX, &list);
        if (r < 0)
                return r;

        MAP_FOREACH(unit, &list.by_name)
                if (unit_list_get(&list, unit->key).sub_state == SUB_STATE_RUNNING)
                        strv_add(ret, unit->key);
        strv_sort(ret);
        return 0;
}

static int read_names(sd_bus_message *m, _unused_ const char *name, void *names) {
        return property_read_fields(m, names);
}

int session_list_dependents(const Session *session, const char *unit, Strv *ret) {
        const PropertyQuery queries[] = {
                { .unit = unit, .interface = INTERFACE_UNIT, .name = "TriggeredBy" },
                { .unit = unit, .interface = INTERFACE_UNIT, .name = "RequiredBy" },
                { .unit = unit, .interface = INTERFACE_UNIT, .name = "BoundBy" },
                { .unit = unit, .interface = INTERFACE_UNIT, .name = "ConsistsOf" },
        };

        int r = properties_query(session->bus, queries, ELEMENTSOF(queries), read_names, ret);
        return r < 0 ? log_error_errno(r, "Cannot ask the service manager about %s: %m", unit) : 0;
}

static int on_job_removed(sd_bus_message *m, void *userdata, _unused_ sd_bus_error *error) {
        JobWatch *watch = userdata;
        const char *unit, *result;

        if (sd_bus_message_read(m, "uoss", NULL, NULL, &unit, &result) > 0 && streq(unit, watch->unit) &&
            watch->state == JOB_PENDING)
                watch->state = streq(result, "done") ? JOB_DONE : JOB_FAILED;
        return 0;
}

int session_watch_job(const Session *session, const char *unit, JobWatch *watch) {
        *watch = (JobWatch){ .unit = unit };

        int r = sd_bus_match_signal(session->bus, &watch->slot, NULL, MANAGER_PATH, INTERFACE_MANAGER,
                                    "JobRemoved", on_job_removed, watch);
        return r < 0 ? log_error_errno(r, "Cannot watch the service manager's jobs: %m") : 0;
}

void job_watch_done(JobWatch *watch) {
        watch->slot = sd_bus_slot_unref(watch->slot);
}

/* The manager announces each change on its private socket, so anything that arrives is a reason to look. */
int session_wait(const Session *session, int other_fd) {
        struct pollfd fds[] = { { .fd = sd_bus_get_fd(session->bus), .events = POLLIN },
                                { .fd = other_fd, .events = POLLIN } };

        /* A call may have read some ahead. */
        int r = sd_bus_process(session->bus, NULL);
        if (r == 0)
                (void) poll(fds, ELEMENTSOF(fds), POLL_MSEC);
        while (r >= 0 && (r = sd_bus_process(session->bus, NULL)) > 0)
                continue;
        return r < 0 ? log_error_errno(r, "Lost the connection to the service manager: %m") : 0;
}
