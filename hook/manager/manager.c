/* SPDX-License-Identifier: MIT */

/* Connects to the manager, tries again across a re-execution, and calls its own interface. */

#include <unistd.h>

#include "manager.h"
#include "properties.h"

#define RETRY_USEC 100000
#define RETRIES_MAX 6000

int manager_connect_at(const char *runtime_dir, sd_bus **ret) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;
        _cleanup_free_ char *address = xformat("unix:path=%s/systemd/private", runtime_dir);

        int r = sd_bus_new(&bus);
        if (r >= 0)
                r = sd_bus_set_address(bus, address);
        if (r >= 0)
                r = sd_bus_start(bus);
        if (r < 0)
                return r;

        *ret = TAKE(bus);
        return 0;
}

int manager_connect(Scope scope, sd_bus **ret) {
        _cleanup_free_ char *runtime = scope_runtime_dir(scope);

        return manager_connect_at(runtime, ret);
}

int manager_connect_to_read(Scope scope, sd_bus **ret) {
        return scope == SCOPE_SYSTEM && geteuid() != 0 ? sd_bus_open_system(ret) :
                                                         manager_connect(scope, ret);
}

void manager_disconnect(sd_bus **bus) {
        *bus = sd_bus_close_unref(*bus);
}

int manager_ask(Scope scope, ManagerTask task, void *userdata) {
        for (unsigned tries = 0;; tries++) {
                _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;

                int r = manager_connect(scope, &bus);
                if (r >= 0)
                        r = sd_bus_set_method_call_timeout(bus, UINT64_MAX);
                if (r >= 0)
                        r = task(bus, scope, userdata);
                if (!manager_error_is_transient(r) || tries >= RETRIES_MAX)
                        return r;
                (void) usleep(RETRY_USEC);
        }
}

bool manager_error_is_transient(int error) {
        return error == -ECONNRESET || error == -ECONNREFUSED || error == -ENOTCONN || error == -ENOENT ||
                error == -EPIPE || error == -ETIMEDOUT;
}

static int read_info(sd_bus_message *m, const char *name, void *info) {
        static const PropertyMap map[] = {
                { "Version", property_read_version, .offset = offsetof(ManagerInfo, version) },
                { "GeneratorsStartTimestamp", property_read_number,
                  .offset = offsetof(ManagerInfo, generators_usec) },
                { "UnitsLoadTimestamp", property_read_number,
                  .offset = offsetof(ManagerInfo, units_load_usec) },
                { 0 },
        };

        return property_map_read(map, m, name, info);
}

int manager_info_fetch(sd_bus *bus, ManagerInfo *ret) {
        static const PropertyQuery queries[] = {
                { .interface = INTERFACE_MANAGER, .name = "GeneratorsStartTimestamp" },
                { .interface = INTERFACE_MANAGER, .name = "UnitsLoadTimestamp" },
                { .interface = INTERFACE_MANAGER, .name = "Version" },
        };

        *ret = (ManagerInfo){ 0 };
        return properties_query(bus, queries, ELEMENTSOF(queries), read_info, ret);
}

int manager_version(sd_bus *bus) {
        const PropertyQuery query = { .interface = INTERFACE_MANAGER, .name = "Version" };
        ManagerInfo info = { 0 };

        int r = properties_query(bus, &query, 1, read_info, &info);
        return r < 0 ? r : (int) info.version;
}

static int read_search_path(sd_bus_message *m, _unused_ const char *name, void *dirs) {
        return property_read_strings(m, dirs);
}

int manager_search_path(sd_bus *bus, Strv *ret) {
        const PropertyQuery query = { .interface = INTERFACE_MANAGER, .name = "UnitPath" };

        return properties_query(bus, &query, 1, read_search_path, ret);
}

static int read_cgroup(sd_bus_message *m, _unused_ const char *name, void *cgroup) {
        return property_read_string(m, cgroup);
}

int manager_cgroup(sd_bus *bus, char **ret) {
        const PropertyQuery query = { .interface = INTERFACE_MANAGER, .name = "ControlGroup" };

        return properties_query(bus, &query, 1, read_cgroup, ret);
}

static int queue_job(sd_bus *bus, const char *method, const char *unit, const char *job_mode) {
        return sd_bus_call_method(bus, MANAGER_DESTINATION, MANAGER_PATH, INTERFACE_MANAGER, method, NULL,
                                  NULL, "ss", unit, job_mode);
}

int manager_stop_unit(sd_bus *bus, const char *unit) {
        return queue_job(bus, "StopUnit", unit, "replace");
}

int manager_restart_unit_alone(sd_bus *bus, const char *unit) {
        return queue_job(bus, "RestartUnit", unit, "ignore-requirements");
}
