/* SPDX-License-Identifier: MIT */

/* Tells which lines of such a file would have hardened the service. */

#include "unread.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/model/merge.h"
#include "generator/lib/policy/requirements/strictness.h"
#include "opt-in.h"
#include "policy.h"

#define KEYS_SHOWN_MAX 5

static bool text_has(const UnitText *text, const char *key, const char *value) {
        FOREACH_LINE(line, text)
                if (line->kind == LINE_ASSIGNMENT && streq(line->key, key) &&
                    (!value || streq(line->value, value)))
                        return true;
        return false;
}

static bool is_about_service(const UnreadFile *file, const Line *line) {
        return line->kind == LINE_ASSIGNMENT &&
                (!file->foreign || STR_IN_SET(line->section, "Service", "Timer", "Path"));
}

static bool is_met(const Sandbox *s, const Directive *d, const char *value) {
        _cleanup_(sandbox_done) Sandbox wanted = { 0 };
        _cleanup_free_ char *why = NULL;

        sandbox_init(&wanted, s->scope, s->version);
        if (setting_from_value(&wanted, d, value, &why) < 0)
                return false;

        why = comparison_shortfall(
                &(Comparison){ .loaded = s, .written = s, .directive = d, .wanted = &wanted });
        return !why;
}

static bool loses_directive(const UnreadFile *file, const Line *line, const UnitText *text,
                            const Sandbox *s) {
        const Directive *d = directive_find(line->key);

        if (!d || value_is_off(d, line->value) || text_has(text, line->key, line->value))
                return false;

        /* Whoever replaced a file and wrote another value has thought about it. */
        if (file->hidden)
                return directive_isolates(d) && !text_has(text, d->key, NULL) && !sandbox_get(s, d)->on;
        return directive_grants(d) || !is_met(s, d, line->value);
}

/* An instance's pin is meant to take the place of its template's. */
static bool pin_is_replaced(const Line *unread, const UnitText *text) {
        FOREACH_LINE(line, text)
                if (line_is_pinned(unread) && line_is_pinned(line))
                        return true;
        return false;
}

static bool loses_own_setting(const Line *line, const UnitText *text) {
        OptIn in_force = { 0 }, lost = { 0 };
        Line read = *line;

        if (strcaseeq(line->key, KEY_REQUIRE))
                return !isempty(line->value) && !text_has(text, line->key, line->value) &&
                        !pin_is_replaced(line, text);
        if (!strcaseeq(line->key, KEY_OPT_IN))
                return false;

        read.section = "Service";
        opt_in_parse(text, &in_force);
        opt_in_parse(&(UnitText){ .lines = &read, .n_lines = 1 }, &lost);
        return lost.mode > in_force.mode;
}

static void check_file(const UnreadFile *file, const UnitText *text, const Sandbox *s, Report *report) {
        _cleanup_(strv_done) Strv keys = { 0 };
        const Line *first = NULL, *own = NULL;

        FOREACH_LINE(line, &file->text) {
                if (!is_about_service(file, line))
                        continue;

                if (loses_own_setting(line, text))
                        own = own ?: line;
                else if (!s || !loses_directive(file, line, text, s))
                        continue;

                _cleanup_free_ char *key = xformat("%s=", line->key);
                strv_add_unique(&keys, key);
                first = first ?: line;
        }
        if (!first)
                return;

        const Line *line = own ?: first;
        _cleanup_free_ char *shown =
                strv_join(&(Strv){ .items = keys.items, .n = MIN(keys.n, KEYS_SHOWN_MAX) }, ", ");
        report_add(report,
                   &(Finding){ .status = STATUS_WARN,
                               .code = own ? CODE_UNREAD_OPT_IN : CODE_UNREAD_FILE,
                               .name = "unread_file",
                               .directive = line->key,
                               .path = file->path,
                               .file = file->path,
                               .line = line->number,
                               .fix = file->fix },
                   "systemd does not read this file for the service, because %s, so %s%s %s no effect",
                   file->why, shown, keys.n > KEYS_SHOWN_MAX ? " and more" : "",
                   keys.n > 1 ? "have" : "has");
}

void rules_unread(const UnreadFiles *files, const UnitText *text, const Sandbox *s, Report *report) {
        FOREACH_ARRAY(file, files->items, files->n)
                check_file(file, text, s, report);
}
