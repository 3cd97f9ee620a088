/* SPDX-License-Identifier: MIT */

#include <unistd.h>

#include "generator/lib/basic/log.h"
#include "generator/lib/unit/unit-name.h"
#include "session.h"

/* A reload runs every generator, and sd-bus would give up after 25 seconds. */
#define CALL_TIMEOUT_USEC (UINT64_C(300) * 1000000)

static int scan_tree(Session *session) {
        _cleanup_(strv_done) Strv search_path = { 0 };
        _cleanup_(table_done) Table t = { 0 };

        int r = manager_query(session->bus,
                              &(PropertyQuery){ .interface = INTERFACE_MANAGER, .name = "UnitPath" }, 1, &t);
        if (r < 0)
                return log_error_errno(r, "Cannot ask the service manager for its search path: %m");

        FOREACH_ROW(row, table_record(&t, "UnitPath"))
                strv_add(&search_path, strv_get(row, 0));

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

int session_call(const Session *session, const char *method, const char *types, ...) {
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

int session_query(const Session *session, const char *unit, const char *interface, const char *const *names,
                  Table *table) {
        _cleanup_free_ PropertyQuery *queries = NULL;
        size_t n = 0;

        for (; *names; names++)
                ARRAY_APPEND(queries, n,
                             (PropertyQuery){ .unit = unit, .interface = interface, .name = *names });

        int r = manager_query(session->bus, queries, n, table);
        return r < 0 ? log_error_errno(r, "Cannot ask the service manager about %s: %m", unit) : 0;
}

static int list_units(const Session *session, const char *pattern, Table *ret) {
        int r = manager_list_units(session->bus, pattern, ret);

        return r < 0 ? log_error_errno(r, "Cannot list the service manager's units: %m") : 0;
}

int session_unit_activity(const Session *session, const char *unit) {
        _cleanup_(table_done) Table t = { 0 };

        int r = list_units(session, unit, &t);
        if (r < 0)
                return r;

        const Strv *row = table_row(&t, "Unit");
        if (!isempty(strv_get(row, 3)))
                return ACTIVITY_CHANGING;
        if (STR_IN_SET(strv_get(row, 1), "", "inactive", "failed"))
                return ACTIVITY_STOPPED;
        return streq(strv_get(row, 1), "active") ? ACTIVITY_UP : ACTIVITY_CHANGING;
}

int session_list_running_services(const Session *session, Strv *ret) {
        _cleanup_(table_done) Table t = { 0 };

        int r = list_units(session, "*" SERVICE_SUFFIX, &t);
        if (r < 0)
                return r;

        FOREACH_ROW(row, table_record(&t, "Unit"))
                if (streq(strv_get(row, 2), "running"))
                        strv_add(ret, strv_get(row, 0));
        strv_sort(ret);
        return 0;
}

int session_reload(Session *session) {
        int r = session_call(session, "Reload", "");

        return r < 0 ? r : scan_tree(session);
}
