/* SPDX-License-Identifier: MIT */

/* The only reader of the directives' D-Bus values. What does not have the expected form is marked unknown.
 */

#include <sys/capability.h>
#include <sys/mount.h>

#include "from-properties.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/setting.h"

static bool parse_flag(const char *s, bool *ret) {
        *ret = streq(s, "yes");
        return *ret || streq(s, "no");
}

static bool parse_number(const char *s, uint64_t *ret) {
        if (parse_u64(startswith(s, "-") ?: s, 10, ret) < 0)
                return false;
        if (s[0] == '-')
                *ret = -*ret;
        return true;
}

static bool is_hex(const char *s) {
        return in_charset(s, DIGITS "abcdef") && strlen(s) % 2 == 0;
}

static uint8_t hex_byte(const char *hex, size_t i) {
        return (uint8_t) strtoul((const char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
}

/* The mask has its lowest byte first. */
static const char *keep_cpu_list(Sandbox *s, const char *mask) {
        _cleanup_(buffer_done) Buffer b = { 0 };
        size_t n = is_hex(mask) ? strlen(mask) * 4 : 0;

        for (size_t first = 0, end; first < n; first = end + 1) {
                for (end = first; end < n && hex_byte(mask, end / 8) >> end % 8 & 1;)
                        end++;
                if (end > first)
                        buffer_addf(&b, "%s%zu", b.length > 0 ? "," : "", first);
                if (end > first + 1)
                        buffer_addf(&b, "-%zu", end - 1);
        }
        return sandbox_keep(s, b.text);
}

static bool parse_prefix(const Strv *row, Prefix *ret) {
        const char *hex = strv_get(row, 1);

        if (!is_hex(hex) || strlen(hex) > 2 * sizeof(ret->bytes) || row_get_u64(row, 2) > 4 * strlen(hex))
                return false;

        *ret = (Prefix){ .family = (unsigned) row_get_u64(row, 0),
                         .length = (unsigned) row_get_u64(row, 2),
                         .slice = "" };
        for (size_t i = 0; hex[2 * i]; i++)
                ret->bytes[i] = hex_byte(hex, i);
        return true;
}

static bool is_choice(const Directive *d, const char *word) {
        _cleanup_(strv_done) Strv choices = { 0 };

        strv_split(&choices, d->choices, " :");
        return isempty(word) || strv_contains(&choices, STR_IN_SET(word, "yes", "no") ? "BOOL" : word);
}

static const char *mount_flags_name(const char *number) {
        uint64_t flags;

        if (parse_u64(number, 10, &flags) < 0)
                return number;

        return flags == 0           ? "" :
                flags == MS_SHARED  ? "shared" :
                flags == MS_SLAVE   ? "slave" :
                flags == MS_PRIVATE ? "private" :
                                      number;
}

static bool read_entry(Sandbox *s, const Directive *d, const Strv *row, Setting *setting) {
        const char *first = strv_get(row, 0), *second = strv_get(row, 1);
        Entry entry = { .path = first };
        bool known = true;

        if (d->syntax == SYNTAX_PATHS)
                entry.path = path_entry_parse(first, &entry.optional, &entry.in_root);
        else if (d->syntax == SYNTAX_DEVICE || d->syntax == SYNTAX_TMPFS)
                entry.options = second;
        else if (d->syntax == SYNTAX_IO_LIMIT)
                known = parse_number(second, &entry.limit);
        else if (streq(d->key, "ExtensionImages")) {
                entry = (Entry){ .source = first };
                known = parse_flag(second, &entry.optional);
        } else {
                entry = (Entry){ .source = first, .path = second };
                known = parse_flag(strv_get(row, 2), &entry.optional);
        }

        if (!known ||
            (entry.path && entry.path[0] != '/' && d->syntax != SYNTAX_DEVICE &&
             d->syntax != SYNTAX_IO_LIMIT))
                return false;
        sandbox_add_entry(s, setting, entry);
        return true;
}

/* Reads the value, or one element of it. */
static bool read_row(Sandbox *s, const Directive *d, const Strv *row, Setting *setting) {
        const char *first = strv_get(row, 0);
        Prefix prefix;

        if (d->mechanism == BY_LSM) {
                setting->word = sandbox_keep(s, strv_get(row, 1));
                return parse_flag(first, &setting->optional);
        }

        switch (d->syntax) {
        case SYNTAX_BOOLEAN:
        case SYNTAX_DELEGATE:
                setting->word = sandbox_keep(s, first);
                return STR_IN_SET(first, "yes", "no");
        case SYNTAX_CHOICE:
                setting->word = sandbox_keep(
                        s, streq(d->key, "MountFlags") ? mount_flags_name(first) : choice_canonical(first));
                return is_choice(d, setting->word);
        case SYNTAX_TEXT:
        case SYNTAX_PATH:
                setting->word = sandbox_keep(s, first);
                return row->n == 1;
        case SYNTAX_CPUS:
                setting->word = keep_cpu_list(s, first);
                return row->n == 1 && is_hex(first);
        case SYNTAX_PATHS:
        case SYNTAX_BINDS:
        case SYNTAX_TMPFS:
        case SYNTAX_DEVICE:
        case SYNTAX_IO_LIMIT:
        case SYNTAX_IMAGES:
                return read_entry(s, d, row, setting);
        case SYNTAX_ADDRESSES:
                if (!parse_prefix(row, &prefix))
                        return false;
                ARRAY_APPEND(setting->prefixes, setting->n_prefixes, prefix);
                return true;
        case SYNTAX_SOCKET_BIND:
                ARRAY_APPEND(setting->ports, setting->n_ports,
                             (PortRule){ .family = (unsigned) row_get_u64(row, 0),
                                         .protocol = (unsigned) row_get_u64(row, 1),
                                         .n_ports = (unsigned) row_get_u64(row, 2),
                                         .first_port = (unsigned) row_get_u64(row, 3) });
                return row->n == 4;
        case SYNTAX_FAMILIES:
        case SYNTAX_SYSCALLS:
        case SYNTAX_FILE_SYSTEMS:
        case SYNTAX_INTERFACES:
                for (size_t i = 1; i < row->n; i++)
                        strv_add(&setting->words, row->items[i]);
                return parse_flag(first, &setting->allow_list);
        case SYNTAX_WORDS:
        case SYNTAX_ARCHITECTURES:
        case SYNTAX_PROGRAM:
                strv_consume(&setting->words, strv_join(row, ":"));
                return row->n == (streq(d->key, "BPFProgram") ? 2 : 1);
        default:
                return row->n == 1 && parse_number(first, &setting->number);
        }
}

static void read_value(const LoadedUnit *unit, Sandbox *s, const Directive *d, Setting *setting) {
        _cleanup_free_ char *soft = xformat("%sSoft", d->key), *startup = xformat("Startup%s", d->key);
        const Table *loaded = &unit->properties;

        FOREACH_ROW(row, table_record(loaded, directive_property(d)))
                if (!read_row(s, d, row, setting) && !setting->unknown) {
                        _cleanup_free_ char *shown = strv_join(row, " ");

                        setting->unknown = true;
                        setting->word = sandbox_keep(s, shown);
                }

        if (d->syntax == SYNTAX_RLIMIT)
                setting->soft = table_get_u64(loaded, soft);

        /* An unset one reads as zero or as infinity, either of which would excuse a missing limit. */
        setting->has_startup = table_has(loaded, startup) && unit_text_last(&unit->text, startup);
        if (setting->has_startup && d->syntax == SYNTAX_CPUS)
                setting->startup_word = keep_cpu_list(s, table_get(loaded, startup));
        else if (setting->has_startup)
                setting->startup_number = table_get_u64(loaded, startup);
}

static void copy_sources(const LoadedUnit *unit, Sandbox *s, const Directive *d, const Setting *written,
                         Setting *setting) {
        setting->implied_by = d->has_default ? "" : written->implied_by;

        FOREACH_ARRAY(source, written->sources, written->n_sources)
                sandbox_add_source(s, setting,
                                   (Source){ .file = source->file,
                                             .line = source->line,
                                             .value = written->n_sources > 1 || d->syntax == SYNTAX_TASKS ?
                                                     source->value :
                                                     "" });
        if (written->n_sources > 0)
                return;

        /* The manager took a line that we would not, or the file has changed. */
        const Line *line = unit_text_last(&unit->text, d->key);
        sandbox_add_source(s, setting,
                           line ? (Source){ .file = line->path, .line = line->number } :
                                  (Source){ .file = "loaded, but no longer in any file" });
}

static void read_setting(const LoadedUnit *unit, Sandbox *s, const Directive *d, const Setting *written,
                         Setting *setting) {
        bool declared = !d->has_default || (written->n_sources > 0 && isempty(written->implied_by));

        if (!table_has(&unit->properties, directive_property(d)))
                return;

        read_value(unit, s, d, setting);

        /* Nobody asked for a default that is newer than this check. */
        setting->on = setting->unknown ? unit_text_last(&unit->text, d->key) != NULL :
                                         declared && setting_asks_for_something(d, setting, s->version);
        if (setting->on)
                copy_sources(unit, s, d, written, setting);
        else if (!property_is_context(d->key))
                setting_clear(setting);
}

char *directory_base(Scope scope, unsigned version, const char *key) {
        const DirectoryKind *kind = directory_kinds;

        while (!streq(kind->key, key))
                kind++;
        return specifier_value(&(UnitContext){ .scope = scope, .version = version }, kind->specifier);
}

static void read_context(const LoadedUnit *unit, Sandbox *s) {
        const Table *loaded = &unit->properties;
        Prefix prefix;

        s->mount_api_vfs = table_is(loaded, "MountAPIVFS", "yes");
        s->has_pam = !isempty(table_get(loaded, "PAMName"));
        s->has_subgroup = !isempty(table_get(loaded, "DelegateSubgroup"));
        s->slice_denies_addresses = table_has(&unit->slices, "SliceDeny");

        FOREACH_ROW(row, table_record(&unit->slices, "SliceAllow"))
                if (parse_prefix(row, &prefix)) {
                        prefix.slice = sandbox_keep(s, strv_get(row, 3));
                        ARRAY_APPEND(s->slice_allows, s->n_slice_allows, prefix);
                }

        FOREACH_ELEMENT(kind, directory_kinds)
                FOREACH_ROW(row, table_record(loaded, kind->key))
                        sandbox_add_directory(s, kind, strv_get(row, 0));
}

void sandbox_from_properties(const LoadedUnit *unit, const Sandbox *written, Sandbox *s) {
        FOREACH_DIRECTIVE(d)
                read_setting(unit, s, d, sandbox_get(written, d), s->settings + (d - directives));
        read_context(unit, s);

        /* Newer managers invert a list within the kernel's capabilities, and not within all 64 bits. */
        FOREACH_ELEMENT(id,
                        ((const DirectiveId[]){ DIRECTIVE_capability_bounding_set,
                                                DIRECTIVE_ambient_capabilities })) {
                uint64_t beyond = UINT64_MAX << 1 << (cap_max_bits() - 1);

                if (!(s->settings[*id].number & beyond))
                        s->settings[*id].number |= written->settings[*id].number & beyond;
        }

        /* In an allow list, the manager does not show a call that has an answer of its own ("~mount:EPERM").
         */
        if (s->system_call_filter.allow_list)
                STRV_FOREACH(answer, &written->call_answers)
                        strv_add(&s->call_answers, *answer);
}
