/* SPDX-License-Identifier: MIT */

/* Turns a property's rows into a Setting, by the directive's syntax. */

#include <assert.h>
#include <sys/mount.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/setting.h"
#include "setting-value.h"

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

static bool read_prefix(const Strv *row, Setting *setting) {
        Prefix prefix = { .slice = "" };
        const char *hex;

        if (!row_read(row, "usu", &prefix.family, &hex, &prefix.length) || !is_hex(hex) ||
            strlen(hex) > 2 * sizeof(prefix.bytes) || prefix.length > 4 * strlen(hex))
                return false;

        for (size_t i = 0; hex[2 * i]; i++)
                prefix.bytes[i] = hex_byte(hex, i);
        ARRAY_APPEND(setting->prefixes, setting->n_prefixes, prefix);
        return true;
}

static bool read_port_rule(const Strv *row, Setting *setting) {
        PortRule rule;

        if (row->n != 4 ||
            !row_read(row, "uuuu", &rule.family, &rule.protocol, &rule.n_ports, &rule.first_port))
                return false;

        ARRAY_APPEND(setting->ports, setting->n_ports, rule);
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

/* One by which the gate brings in the probe or the plan. */
static bool is_own_bind(const Entry *bind) {
        return bind->optional &&
                (streq(bind->source, PROBE_PATH) || strstr(bind->source, "/" PLAN_DIR_NAME "/") ||
                 streq(bind->path, "/run/" PLAN_DIR_NAME "/" PROGRAM_NAME)) &&
                strstr(bind->path, "/" PROGRAM_NAME "/");
}

static bool read_entry(Sandbox *s, const Directive *d, const Strv *row, Setting *setting) {
        Entry e = { 0 };
        bool known;

        if (d->syntax == SYNTAX_PATHS) {
                known = row_read(row, "s", &e.path);
                e.path = path_entry_parse(e.path, &e.optional, &e.in_root);
        } else if (d->syntax == SYNTAX_DEVICE || d->syntax == SYNTAX_TMPFS)
                known = row_read(row, "ss", &e.path, &e.options);
        else if (d->syntax == SYNTAX_IO_LIMIT)
                known = row_read(row, "st", &e.path, &e.limit);
        else if (streq(d->key, "ExtensionImages"))
                known = row_read(row, "sb", &e.source, &e.optional);
        else
                known = row_read(row, "ssb", &e.source, &e.path, &e.optional);

        if (!known ||
            (e.path && e.path[0] != '/' && d->syntax != SYNTAX_DEVICE && d->syntax != SYNTAX_IO_LIMIT))
                return false;

        if (setting == &s->bind_read_only_paths && e.path && e.source && is_own_bind(&e))
                strv_add(&s->own_binds, e.path);
        else
                sandbox_add_entry(s, setting, e);
        return true;
}

/* Reads the value, or one element of it. */
static bool read_row(Sandbox *s, const Directive *d, const Strv *row, Setting *setting) {
        const char *word;

        if (d->mechanism == BY_LSM) {
                bool known = row_read(row, "bs", &setting->optional, &word);

                setting->word = sandbox_keep(s, word);
                return known;
        }

        (void) row_read(row, "s", &word);
        switch (d->syntax) {
        case SYNTAX_BOOLEAN:
        case SYNTAX_DELEGATE:
                setting->word = sandbox_keep(s, word);
                return STR_IN_SET(word, "yes", "no");
        case SYNTAX_CHOICE:
                setting->word = sandbox_keep(
                        s, streq(d->key, "MountFlags") ? mount_flags_name(word) : choice_canonical(word));
                return is_choice(d, setting->word);
        case SYNTAX_TEXT:
        case SYNTAX_PATH:
                setting->word = sandbox_keep(s, word);
                return row->n == 1;
        case SYNTAX_CPUS:
                setting->word = keep_cpu_list(s, word);
                return row->n == 1 && is_hex(word);
        case SYNTAX_PATHS:
        case SYNTAX_BINDS:
        case SYNTAX_TMPFS:
        case SYNTAX_DEVICE:
        case SYNTAX_IO_LIMIT:
        case SYNTAX_IMAGES:
                return read_entry(s, d, row, setting);
        case SYNTAX_ADDRESSES:
                return read_prefix(row, setting);
        case SYNTAX_SOCKET_BIND:
                return read_port_rule(row, setting);
        case SYNTAX_FAMILIES:
        case SYNTAX_SYSCALLS:
        case SYNTAX_FILE_SYSTEMS:
        case SYNTAX_INTERFACES:
                /* The names follow the flag. */
                for (size_t i = 1; i < row->n; i++)
                        strv_add(&setting->words, row->items[i]);
                return row_read(row, "b", &setting->allow_list);
        case SYNTAX_WORDS:
        case SYNTAX_ARCHITECTURES:
        case SYNTAX_PROGRAM:
                strv_consume(&setting->words, strv_join(row, ":"));
                return row->n == (streq(d->key, "BPFProgram") ? 2 : 1);
        default:
                return row->n == 1 && row_read(row, "t", &setting->number);
        }
}

static void read_value(Sandbox *s, const Directive *d, const Rows *rows, Setting *setting) {
        const Setting before = *setting;

        /* "FooEx" takes the place of "Foo", but not of the properties beside it. */
        setting_clear(setting);
        setting->soft = before.soft;
        setting->has_startup = before.has_startup;
        setting->startup_number = before.startup_number;
        setting->startup_word = before.startup_word;

        FOREACH_ROW(row, rows)
                if (!read_row(s, d, row, setting) && !setting->unknown) {
                        _cleanup_free_ char *shown = strv_join(row, " ");

                        setting->unknown = true;
                        setting->word = sandbox_keep(s, shown);
                }
}

const Directive *directive_of_property(const char *name) {
        const char *plain = startswith(name, "Startup") ?: name;

        FOREACH_DIRECTIVE(d) {
                const char *property = directive_property(d);
                const char *rest = property[0] == plain[0] ? startswith(plain, property) : NULL;

                if (rest && (isempty(rest) || (d->syntax == SYNTAX_RLIMIT && streq(rest, "Soft"))))
                        return d;
        }
        return NULL;
}

void setting_read_property(Sandbox *s, const Directive *d, const char *name, const Rows *rows) {
        Setting *setting = s->settings + (d - directives), value = { .word = "" };

        assert(strstr(name, directive_property(d)));

        if (streq(name, directive_property(d))) {
                read_value(s, d, rows, setting);
                return;
        }

        read_value(s, d, rows, &value);
        if (value.unknown)
                value.number = UINT64_MAX;

        if (endswith(name, "Soft"))
                setting->soft = value.number;
        else {
                setting->has_startup = true;
                setting->startup_number = d->syntax == SYNTAX_CPUS ? 0 : value.number;
                setting->startup_word = value.unknown ? "" : value.word;
        }
        setting_clear(&value);
}
