/* SPDX-License-Identifier: MIT */

/* Keeps those of the manager's values that the unit asked for, and gives each its lines. */

#include <sys/capability.h>

#include "from-properties.h"
#include "generator/lib/model/from-text.h"

static void copy_value(const LoadedUnit *unit, Sandbox *s, const Directive *d, Setting *setting) {
        _cleanup_free_ char *startup = xformat("Startup%s", d->key);
        const Setting *loaded = sandbox_get(&unit->settings, d);

        setting->unknown = loaded->unknown;
        setting->word = sandbox_keep(s, loaded->word);
        setting->optional = loaded->optional;
        setting->number = loaded->number;
        setting->soft = loaded->soft;
        setting->allow_list = loaded->allow_list;
        STRV_FOREACH(word, &loaded->words)
                strv_add(&setting->words, *word);
        FOREACH_ENTRY(entry, loaded)
                sandbox_add_entry(s, setting, *entry);
        FOREACH_ARRAY(prefix, loaded->prefixes, loaded->n_prefixes)
                ARRAY_APPEND(setting->prefixes, setting->n_prefixes, *prefix);
        FOREACH_ARRAY(rule, loaded->ports, loaded->n_ports)
                ARRAY_APPEND(setting->ports, setting->n_ports, *rule);

        /* An unset one reads as zero or as infinity, either of which would excuse a missing limit. */
        if (loaded->has_startup && unit_text_last(&unit->text, startup)) {
                setting->has_startup = true;
                setting->startup_number = loaded->startup_number;
                setting->startup_word = sandbox_keep(s, loaded->startup_word);
        }
}

static void copy_sources(const LoadedUnit *unit, Sandbox *s, const Directive *d, const Setting *written,
                         Setting *setting) {
        /* The manager shows neither whether a limit is a share, nor which setting dropped a capability. */
        bool needs_values =
                written->n_sources > 1 || d->syntax == SYNTAX_TASKS || d->syntax == SYNTAX_CAPABILITIES;

        setting->implied_by = d->has_default ? "" : written->implied_by;

        FOREACH_ARRAY(source, written->sources, written->n_sources)
                sandbox_add_source(s, setting,
                                   (Source){ .file = source->file,
                                             .line = source->line,
                                             .value = needs_values ? source->value : "" });
        if (written->n_sources > 0)
                return;

        /* The manager took a line that we would not, or the file has changed. */
        const Line *line = unit_text_last(&unit->text, d->key);
        sandbox_add_source(s, setting,
                           line ? (Source){ .file = line->path, .line = line->number } :
                                  (Source){ .file = "loaded, but no longer in any file" });
}

static void fill_setting(const LoadedUnit *unit, Sandbox *s, const Directive *d, const Setting *written,
                         Setting *setting) {
        const Setting *loaded = sandbox_get(&unit->settings, d);
        bool declared = !d->has_default || (written->n_sources > 0 && isempty(written->implied_by));

        /* Nobody asked for a default that is newer than this check. */
        setting->on = loaded->unknown ? unit_text_last(&unit->text, d->key) != NULL : declared && loaded->on;

        /* The checks of other directives consult these, whatever they come from. */
        if (setting->on || word_in(d->key, "TasksMax User SystemCallErrorNumber DevicePolicy DeviceAllow"))
                copy_value(unit, s, d, setting);
        if (setting->on)
                copy_sources(unit, s, d, written, setting);
}

static void fill_context(const LoadedUnit *unit, Sandbox *s) {
        const Sandbox *loaded = &unit->settings;

        s->mount_api_vfs = loaded->mount_api_vfs;
        s->has_pam = loaded->has_pam;
        s->has_subgroup = loaded->has_subgroup;
        s->slice_denies_addresses = loaded->slice_denies_addresses;

        FOREACH_ARRAY(prefix, loaded->slice_allows, loaded->n_slice_allows) {
                Prefix copy = *prefix;

                copy.slice = sandbox_keep(s, prefix->slice);
                ARRAY_APPEND(s->slice_allows, s->n_slice_allows, copy);
        }

        STRV_FOREACH(path, &loaded->own_binds)
                strv_add(&s->own_binds, *path);

        FOREACH_ELEMENT(kind, directory_kinds)
                STRV_FOREACH(name, &loaded_unit_directories(unit, kind->key)->names)
                        sandbox_add_directory(s, kind, *name);
}

void sandbox_from_properties(const LoadedUnit *unit, const Sandbox *written, Sandbox *s) {
        FOREACH_DIRECTIVE(d)
                fill_setting(unit, s, d, sandbox_get(written, d), s->settings + (d - directives));
        fill_context(unit, s);
        s->user_runtime_dir = sandbox_keep(s, written->user_runtime_dir);

        for (size_t i = 0; i < ELEMENTSOF(directory_kinds); i++)
                FOREACH_ARRAY(source, written->directory_settings[i].sources,
                              written->directory_settings[i].n_sources)
                        sandbox_add_source(s, s->directory_settings + i, *source);

        /* Newer managers invert a list within the kernel's capabilities, and not within all 64 bits. */
        FOREACH_ELEMENT(id,
                        ((const DirectiveId[]){ DIRECTIVE_capability_bounding_set,
                                                DIRECTIVE_ambient_capabilities })) {
                uint64_t beyond = UINT64_MAX << 1 << (cap_max_bits() - 1);

                if (!(s->settings[*id].number & beyond))
                        s->settings[*id].number |= written->settings[*id].number & beyond;
        }

        /* In an allow list, the manager does not show a call with its own answer ("~mount:EPERM"). */
        if (s->system_call_filter.allow_list)
                STRV_FOREACH(answer, &written->call_answers)
                        strv_add(&s->call_answers, *answer);
}
