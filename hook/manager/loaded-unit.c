/* SPDX-License-Identifier: MIT */

#include <signal.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/model/directives.h"
#include "generator/lib/unit/unit-name.h"
#include "loaded-unit.h"

void loaded_unit_done(LoadedUnit *unit) {
        free(unit->id);
        table_done(&unit->properties);
        table_done(&unit->slices);
        unit_text_done(&unit->text);
        gate_file_done(&unit->gate);
        strv_done(&unit->unloaded);
}

bool property_is_context(const char *name) {
        return word_in(name,
                       "MountAPIVFS RuntimeDirectory StateDirectory CacheDirectory LogsDirectory "
                       "ConfigurationDirectory PAMName "
                       "SyslogLevelPrefix DelegateSubgroup TasksMax User SystemCallErrorNumber DevicePolicy "
                       "DeviceAllow");
}

static bool is_wanted(const char *name) {
        char base[64];
        const char *suffix = endswith(name, "Ex") ?: endswith(name, "Soft") ?: strchr(name, '\0');

        name = startswith(name, "Startup") ?: name;
        if (suffix <= name || (size_t) (suffix - name) >= sizeof(base))
                return false;
        *(char *) mempcpy(base, name, (size_t) (suffix - name)) = '\0';

        return directive_find(base) || property_is_context(name) ||
                word_in(name,
                        "CPUQuotaPerSecUSec Slice RootDirectoryStartOnly NRestarts "
                        "RuntimeDirectoryMode StateDirectoryMode CacheDirectoryMode LogsDirectoryMode "
                        "ExecStartEx ExecStartPreEx");
}

const char *loaded_unit_gate(const LoadedUnit *unit) {
        FOREACH_ROW(row, table_record(&unit->properties, "DropInPaths"))
                if (path_is_gate(strv_get(row, 0)))
                        return strv_get(row, 0);
        return "";
}

int unit_has_gate(sd_bus *bus, const char *id) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { 0 };
        const PropertyQuery query = { .unit = id, .interface = INTERFACE_UNIT, .name = "DropInPaths" };

        int r = manager_query(bus, &query, 1, &unit.properties);
        return r < 0 ? r : !isempty(loaded_unit_gate(&unit));
}

const char *loaded_stamp(const Table *properties) {
        FOREACH_ROW(command, table_record(properties, "ExecStartPre"))
                if (!isempty(strv_get(command, COMMAND_STAMP)))
                        return strv_get(command, COMMAND_STAMP);
        return "";
}

UnitContext loaded_unit_context(const LoadedUnit *unit) {
        return (UnitContext){ .name = unit->id,
                              .fragment = table_get(&unit->properties, "FragmentPath"),
                              .scope = unit->scope,
                              .version = unit->version,
                              .properties = &unit->properties };
}

static int fetch_slices(sd_bus *bus, LoadedUnit *unit) {
        _cleanup_free_ char *slice = xstrdup(table_get(&unit->properties, "Slice"));

        while (!isempty(slice)) {
                _cleanup_(table_done) Table t = { 0 };
                const PropertyQuery queries[] = {
                        { .unit = slice, .interface = INTERFACE_SLICE, .name = "IPAddressAllow" },
                        { .unit = slice, .interface = INTERFACE_SLICE, .name = "IPAddressDeny" },
                        { .unit = slice, .interface = INTERFACE_SLICE, .name = "Slice" },
                };

                int r = manager_query(bus, queries, ELEMENTSOF(queries), &t);
                if (r < 0)
                        return r;

                FOREACH_ROW(row, table_record(&t, "IPAddressAllow"))
                        table_add(&unit->slices, "SliceAllow", strv_get(row, 0), strv_get(row, 1),
                                  strv_get(row, 2), slice);
                if (table_record(&t, "IPAddressDeny")->n_rows > 0)
                        table_add(&unit->slices, "SliceDeny", slice);

                replace_string(&slice, xstrdup(table_get(&t, "Slice")));
        }
        return 0;
}

const char *interface_of(const char *id) {
        return endswith(id, SOCKET_SUFFIX) ? INTERFACE_SOCKET : INTERFACE_SERVICE;
}

static int fetch_properties(sd_bus *bus, const PropertyQuery *queries, size_t n, LoadedUnit *unit) {
        int r = manager_query(bus, queries, n, &unit->properties);
        if (r < 0)
                return r;

        unit->version = manager_parse_version(&unit->properties);

        FOREACH_STRING(key, "IPAddressDeny", "IPAddressAllow", "RestrictNetworkInterfaces")
                if (directive_is_on(directive_find(key), &unit->properties))
                        return fetch_slices(bus, unit);
        return 0;
}

static bool is_wanted_for_copy(const char *name) {
        return is_wanted(name) || endswith(name, "DirectorySymlink");
}

int loaded_unit_fetch_settings(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { .id = xstrdup(id), .scope = scope };
        const PropertyQuery queries[] = {
                { .unit = id, .interface = INTERFACE_SERVICE, .wanted = is_wanted_for_copy },
                { .interface = INTERFACE_MANAGER, .name = "Version" },
                { .interface = INTERFACE_MANAGER, .name = "Features" },
        };

        int r = fetch_properties(bus, queries, ELEMENTSOF(queries), &unit);
        if (r < 0)
                return r;

        *ret = TAKE(unit);
        return 0;
}

int loaded_unit_fetch_properties(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret) {
        _cleanup_(loaded_unit_done) LoadedUnit unit = { .id = xstrdup(id), .scope = scope };
        bool is_socket = endswith(id, SOCKET_SUFFIX);
        const PropertyQuery queries[] = {
                { .unit = id, .interface = interface_of(id), .wanted = is_wanted },
                /* GetAll hides PermissionsStartOnly=, and a socket's commands have no "Ex" form. */
                { .unit = id,
                  .interface = interface_of(id),
                  .name = is_socket ? "ExecStartPre" : "PermissionsStartOnly" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "FragmentPath" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "TriggeredBy" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "DropInPaths" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "NeedDaemonReload" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "SubState" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "Job" },
                { .interface = INTERFACE_MANAGER, .name = "Version" },
                { .interface = INTERFACE_MANAGER, .name = "Features" },
        };

        int r = fetch_properties(bus, queries, ELEMENTSOF(queries), &unit);
        if (r < 0)
                return r;

        *ret = TAKE(unit);
        return 0;
}

bool sub_state_is_before_main(const char *sub_state) {
        return STR_IN_SET(sub_state, "condition", "start-pre");
}

int unit_of_hook(sd_bus *bus, const char *instance, char **ret) {
        _cleanup_free_ char *hook = xformat(HOOK_PREFIX "%s" SERVICE_SUFFIX, instance);
        _cleanup_(table_done) Table t = { 0 };

        /* Where the instance is a hash, the unit is the one that wants the hook. */
        if (!strchr(instance, '.')) {
                int r = manager_query(
                        bus,
                        &(PropertyQuery){ .unit = hook, .interface = INTERFACE_UNIT, .name = "WantedBy" }, 1,
                        &t);
                if (r < 0)
                        return r;

                instance = table_get(&t, "WantedBy");
                if (isempty(instance))
                        return -ENXIO;
        }

        *ret = xstrdup(instance);
        return 0;
}

ProbeEnd probe_end(const Table *properties) {
        FOREACH_ROW(command, table_record(properties, "ExecStartPre"))
                if (!isempty(strv_get(command, COMMAND_STAMP)) &&
                    !word_in("ignore-failure", strv_get(command, COMMAND_FLAGS)))
                        return (ProbeEnd){ (int) row_get_u64(command, COMMAND_CODE),
                                           (int) row_get_u64(command, COMMAND_STATUS) };
        return (ProbeEnd){ 0 };
}

bool probe_end_is_verdict(ProbeEnd end) {
        return end.code == CLD_EXITED && end.status > 0 && end.status < EXIT_STATUS_OF_SYSTEMD;
}
