/* SPDX-License-Identifier: MIT */

/* Fetches a unit's properties in one batch, and hands each to the reader of its kind. */

#include "loaded-unit.h"
#include "generator/lib/model/setting.h"
#include "properties.h"
#include "setting-value.h"

#define DIRECTORY_FLAG_READ_ONLY 1U

void loaded_unit_init(LoadedUnit *unit, Scope scope, const char *id) {
        *unit = (LoadedUnit){ .id = xstrdup(id),
                              .scope = scope,
                              .fragment = xstrdup(""),
                              .slice = xstrdup(""),
                              .has_level_prefix = true };
        sandbox_init(&unit->settings, scope, /* version= */ 0);
}

void loaded_unit_done(LoadedUnit *unit) {
        free(unit->id);
        sandbox_done(&unit->settings);
        FOREACH_ELEMENT(directories, unit->directories) {
                strv_done(&directories->names);
                free(directories->options);
        }
        map_done(&unit->facts.property_names);
        unit_state_done(&unit->state);
        free(unit->fragment);
        free(unit->slice);
        strv_done(&unit->triggered_by);
        unit_text_done(&unit->text);
        gate_file_done(&unit->gate);
        strv_done(&unit->unloaded);
}

UnitContext loaded_unit_context(const LoadedUnit *unit) {
        return (UnitContext){ .name = unit->id,
                              .fragment = unit->fragment,
                              .scope = unit->scope,
                              .version = unit->version,
                              .loaded = &unit->facts };
}

const LoadedDirectories *loaded_unit_directories(const LoadedUnit *unit, const char *key) {
        return unit->directories + directory_kind_index(key);
}

char *loaded_unit_directory_base(const LoadedUnit *unit, const char *key) {
        return specifier_value(&(UnitContext){ .scope = unit->scope, .version = unit->version },
                               directory_kinds[directory_kind_index(key)].specifier);
}

/* The suffix follows a key such as "StateDirectory". */
static int read_directories(sd_bus_message *m, const char *suffix, Sandbox *s,
                            LoadedDirectories *directories) {
        _cleanup_(rows_done) Rows rows = { 0 };

        if (isempty(suffix))
                return property_read_strings(m, &directories->names);

        int r = property_read_rows(m, &rows);
        FOREACH_ROW(row, &rows) {
                const char *name, *link;
                uint64_t flags;

                if (streq(suffix, "Mode"))
                        (void) row_read(row, "u", &directories->mode);
                else if (streq(suffix, "Symlink") && row_read(row, "sst", &name, &link, &flags))
                        ARRAY_APPEND(directories->options, directories->n_options,
                                     (DirectoryOption){ .name = sandbox_keep(s, name),
                                                        .link = sandbox_keep(s, link),
                                                        .read_only = flags & DIRECTORY_FLAG_READ_ONLY });
        }
        return r;
}

static int read_lacks_bpf_framework(sd_bus_message *m, void *member) {
        _cleanup_free_ char *features = NULL;

        int r = property_read_string(m, &features);
        *(bool *) member = word_in("-BPF_FRAMEWORK", features);
        return r;
}

#define MEMBER(name) offsetof(LoadedUnit, name)

static int read_property(sd_bus_message *m, const char *name, void *userdata) {
        static const PropertyMap map[] = {
                { "Version", property_read_version, .offset = MEMBER(version) },
                { "Features", read_lacks_bpf_framework, .offset = MEMBER(facts.lacks_bpf_framework) },
                { "FragmentPath", property_read_string, .offset = MEMBER(fragment) },
                { "Slice", property_read_string, .offset = MEMBER(slice) },
                { "TriggeredBy", property_read_strings, .offset = MEMBER(triggered_by) },
                { "NeedDaemonReload", property_read_flag, .offset = MEMBER(needs_reload) },
                { "SyslogLevelPrefix", property_read_flag, .offset = MEMBER(has_level_prefix) },
                { "PermissionsStartOnly", property_read_flag,
                  .offset = MEMBER(facts.permissions_start_only) },
                { "RootDirectoryStartOnly", property_read_flag,
                  .offset = MEMBER(facts.root_directory_start_only) },
                { "MountAPIVFS", property_read_flag, .offset = MEMBER(settings.mount_api_vfs) },
                { "PAMName", property_read_is_set, .offset = MEMBER(settings.has_pam) },
                { "DelegateSubgroup", property_read_is_set, .offset = MEMBER(settings.has_subgroup) },
                { 0 },
        };
        _cleanup_(rows_done) Rows rows = { 0 };
        LoadedUnit *unit = userdata;
        int r;

        (void) map_add_key(&unit->facts.property_names, name);
        if ((r = property_map_read(map, m, name, unit)) != 0 ||
            (r = unit_state_read(m, name, &unit->state)) != 0)
                return r;

        for (size_t i = 0; i < ELEMENTSOF(directory_kinds); i++) {
                const char *suffix = startswith(name, directory_kinds[i].key);

                if (suffix)
                        return read_directories(m, suffix, &unit->settings, unit->directories + i);
        }

        const Directive *d = directive_of_property(name);
        if (!d)
                return 0;

        r = property_read_rows(m, &rows);
        setting_read_property(&unit->settings, d, name, &rows);
        return r;
}

/* The slices above a unit add to its lists of addresses. */
int loaded_unit_fetch_slices(sd_bus *bus, LoadedUnit *unit) {
        _cleanup_free_ char *name = xstrdup(unit->slice);
        Sandbox *s = &unit->settings;

        free(TAKE(s->slice_allows));
        s->n_slice_allows = 0;
        while (!isempty(name)) {
                _cleanup_(loaded_unit_done) LoadedUnit slice;
                const PropertyQuery queries[] = {
                        { .unit = name, .interface = INTERFACE_SLICE, .name = "IPAddressAllow" },
                        { .unit = name, .interface = INTERFACE_SLICE, .name = "IPAddressDeny" },
                        { .unit = name, .interface = INTERFACE_SLICE, .name = "Slice" },
                };

                loaded_unit_init(&slice, unit->scope, name);
                int r = properties_query(bus, queries, ELEMENTSOF(queries), read_property, &slice);
                if (r < 0)
                        return r;

                const Setting *allow = &slice.settings.ip_address_allow,
                              *deny = &slice.settings.ip_address_deny;
                FOREACH_ARRAY(prefix, allow->prefixes, allow->n_prefixes) {
                        prefix->slice = sandbox_keep(s, name);
                        ARRAY_APPEND(s->slice_allows, s->n_slice_allows, *prefix);
                }
                s->slice_denies_addresses |= deny->n_prefixes > 0 || deny->unknown;

                replace_string(&name, TAKE(slice.slice));
        }
        return 0;
}

void loaded_unit_complete(LoadedUnit *unit) {
        unit->settings.version = unit->version;
        FOREACH_DIRECTIVE(d) {
                Setting *setting = unit->settings.settings + (d - directives);

                setting->on = map_contains(&unit->facts.property_names, directive_property(d)) &&
                        (setting->unknown || setting_asks_for_something(d, setting, unit->version));
        }

        FOREACH_LOADED_COMMAND(command, &unit->state.exec_start) {
                unit->facts.n_start_commands++;
                unit->facts.n_with_plus += (command->prefix & PREFIX_PLUS) != 0;
                unit->facts.n_with_bang += (command->prefix & PREFIX_BANG) != 0;
        }
}

static int fetch(sd_bus *bus, Scope scope, const PropertyQuery *queries, size_t n, LoadedUnit *ret) {
        _cleanup_(loaded_unit_done) LoadedUnit unit;
        Sandbox *s = &unit.settings;

        loaded_unit_init(&unit, scope, queries->unit);
        int r = properties_query(bus, queries, n, read_property, &unit);
        if (r < 0)
                return r;

        loaded_unit_complete(&unit);
        if (s->ip_address_deny.on || s->ip_address_allow.on || s->restrict_network_interfaces.on)
                r = loaded_unit_fetch_slices(bus, &unit);
        if (r < 0)
                return r;

        *ret = TAKE(unit);
        return 0;
}

int loaded_unit_fetch_settings(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret) {
        const PropertyQuery queries[] = {
                { .unit = id, .interface = INTERFACE_SERVICE },
                { .interface = INTERFACE_MANAGER, .name = "Version" },
                { .interface = INTERFACE_MANAGER, .name = "Features" },
        };

        return fetch(bus, scope, queries, ELEMENTSOF(queries), ret);
}

int loaded_unit_fetch_properties(sd_bus *bus, Scope scope, const char *id, LoadedUnit *ret) {
        const PropertyQuery queries[] = {
                { .unit = id, .interface = interface_of(id) },
                { .unit = id,
                  .interface = INTERFACE_SERVICE,
                  .name = "PermissionsStartOnly" }, /* GetAll hides it. */
                { .unit = id, .interface = INTERFACE_UNIT, .name = "FragmentPath" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "TriggeredBy" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "DropInPaths" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "NeedDaemonReload" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "SubState" },
                { .unit = id, .interface = INTERFACE_UNIT, .name = "Job" },
                { .interface = INTERFACE_MANAGER, .name = "Version" },
                { .interface = INTERFACE_MANAGER, .name = "Features" },
        };

        return fetch(bus, scope, queries, ELEMENTSOF(queries), ret);
}
