/* SPDX-License-Identifier: MIT */

/* Turns a unit's sandbox into options of systemd-run. */

/* systemd-run is stricter than a unit file: it expands no specifier, refuses a value of which systemd would
 * drop a part, and lets the last list of flags win. So each setting is resolved first. */

#include <linux/sched.h>

#include "generator/lib/model/format.h"
#include "generator/lib/model/merge.h"
#include "generator/lib/unit/quote.h"
#include "hook/cli/options.h"
#include "hook/files/setting.h"
#include "hook/trial/specifiers.h"
#include "run-command.h"

static void add_property(Buffer *b, const char *key, const char *value) {
        buffer_add(b, " \\\n    -p ");

        if (in_charset(value, ALPHANUMERIC "/._-+:@=,%")) {
                buffer_addf(b, "%s=%s", key, value);
                return;
        }

        buffer_addf(b, "'%s=", key);
        for (; *value; value++)
                if (*value == '\'')
                        buffer_add(b, "'\\''");
                else
                        buffer_add_bytes(b, value, 1);
        buffer_add(b, "'");
}

static void add_items(Buffer *b, const Directive *d, bool inverted, const Strv *items) {
        _cleanup_(buffer_done) Buffer value = { 0 };

        buffer_add(&value, inverted ? "~" : "");
        STRV_FOREACH(item, items) {
                if (item != items->items)
                        buffer_add(&value, " ");
                buffer_add_unit_word(&value, *item, QUOTE_BACKSLASH);
        }
        add_property(b, d->key, value.text);
}

static void add_flag_set(Buffer *b, const UnitContext *unit, const Declaration *declaration) {
        const Directive *d = declaration->directive;
        _cleanup_(strv_done) Strv items = { 0 };
        _cleanup_(sandbox_done) Sandbox s;

        sandbox_init(&s, unit->scope, unit->version);
        setting_merge(&s, declaration, s.settings);

        uint64_t mask = s.settings->number;
        bool inverted = d->syntax == SYNTAX_CAPABILITIES ? mask >> 63 : declaration->last->value.inverted;

        /* "time" is too new for most systemd-run. */
        mask_format(d,
                    (inverted ? ~mask : mask) &
                            ~(uint64_t) (d->syntax == SYNTAX_NAMESPACES ? CLONE_NEWTIME : 0),
                    &items);

        if (d->syntax == SYNTAX_NAMESPACES && items.n == 0)
                add_property(b, d->key, yes_no(!inverted));
        else
                add_items(b, d, inverted, &items);
}

/* Where a boolean has grown other values, only a property of another name takes those. */
static char *property_for(const Directive *d, const char *value) {
        bool extended = STR_IN_SET(d->key, "PrivateTmp", "PrivateUsers", "ProtectControlGroups",
                                   "ProtectHostname") &&
                parse_boolean(value) < 0;

        return xformat("%s%s", d->key, extended ? "Ex" : "");
}

static void add_directive(Buffer *b, const Subject *subject, const Directive *d) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };
        _cleanup_(strv_done) Strv items = { 0 };
        const UnitContext unit = { .scope = subject->scope,
                                   .version = MAX(d->since, KNOWN_SYSTEMD_VERSION) };
        bool last_list_wins = d->syntax == SYNTAX_SECURE_BITS || d->syntax == SYNTAX_CPUS;

        declaration_parse(&subject->text, &unit, d, &declaration);
        if (declaration.last && assignment_is_in_force(&declaration, declaration.last) &&
            (d->syntax == SYNTAX_CAPABILITIES || d->syntax == SYNTAX_NAMESPACES)) {
                add_flag_set(b, &unit, &declaration);
                return;
        }

        FOREACH_IN_FORCE(a, &declaration) {
                _cleanup_free_ char *text = specifiers_expand(subject, a->line);
                _cleanup_(value_done) Value value = { 0 };

                value_parse(d, text, &unit, &value);
                if (!last_list_wins && (d->syntax < SYNTAX_WORDS || value.n_rejections == 0)) {
                        _cleanup_free_ char *key = property_for(d, text);

                        add_property(b, key, text);
                        continue;
                }

                FOREACH_ARRAY(item, value.items, value.n_items)
                        strv_add(&items, item->written);
                if (last_list_wins && a != declaration.last)
                        continue;

                if (items.n > 0)
                        add_items(b, d, value.inverted, &items);
                strv_done(&items);
        }
}

char *run_command_format(const Subject *subject) {
        const UnitText *text = &subject->text;
        _cleanup_(sandbox_done) Sandbox s;
        Buffer b = { 0 };

        subject_read_sandbox(subject, &s);
        _cleanup_free_ char *user = setting_implied_user(&s, subject->run_as);

        buffer_addf(&b, "systemd-run%s --collect --wait --pty --pipe", scope_option(subject->scope));

        FOREACH_DIRECTIVE(d)
                add_directive(&b, subject, d);
        if (user)
                add_property(&b, "User", user);

        FOREACH_LINE(line, text)
                if (line_is_in(line, "Service") && key_shapes_sandbox(line->key) &&
                    !directive_find(line->key)) {
                        _cleanup_free_ char *value = specifiers_expand(subject, line);

                        add_property(&b, line->key, value);
                }

        /* Leaving the shell must not delete the running service's RuntimeDirectory=. With
         * DynamicUser=, this setting would move it instead. */
        if (s.directory_settings[directory_kind_index("RuntimeDirectory")].n_entries > 0 &&
            !s.dynamic_user.on)
                add_property(&b, "RuntimeDirectoryPreserve", "yes");

        buffer_add(&b, " \\\n    /bin/sh");
        return buffer_finish(&b);
}
