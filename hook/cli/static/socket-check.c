/* SPDX-License-Identifier: MIT */

#include <glob.h>

#include "generator/unit/numbers.h"
#include "probe/finding/settle.h"
#include "probe/rules/text/lint.h"
#include "socket-check.h"

typedef struct SocketSetting {
        const char *key;
        const char *name;
        const char *needs; /* The boolean without which it does nothing. NULL for the trigger limit. */
        bool is_duration;
} SocketSetting;

static const SocketSetting settings[] = {
        { "TriggerLimitIntervalSec", "trigger_limit_interval_sec", NULL, true },
        { "TriggerLimitBurst", "trigger_limit_burst", NULL, false },
        { "MaxConnections", "max_connections", "Accept", false },
        { "MaxConnectionsPerSource", "max_connections_per_source", "Accept", false },
        { "KeepAliveTimeSec", "keep_alive_time_sec", "KeepAlive", true },
        { "KeepAliveIntervalSec", "keep_alive_interval_sec", "KeepAlive", true },
        { "KeepAliveProbes", "keep_alive_probes", "KeepAlive", false },
};

static bool is_on(const UnitText *text, const char *key) {
        bool on = false;

        FOREACH_LINE(line, text)
                if (streq(line->key, key) && line_is_in(line, "Socket") && parse_boolean(line->value) >= 0)
                        on = parse_boolean(line->value) > 0;
        return on;
}

static bool parse_value(const SocketSetting *s, const char *text, uint64_t *ret) {
        if (s->is_duration && streq(text, "infinity")) {
                *ret = UINT64_MAX;
                return true;
        }
        return s->is_duration ? parse_duration(text, USEC_PER_SEC, ret) :
                                parse_number(text, ret) && *ret <= UINT32_MAX;
}

static void check_setting(const Lint *lint, const SocketSetting *s) {
        const Directive d = { .key = s->key, .name = s->name };
        const Line *last = NULL;
        uint64_t value = 0, parsed;

        FOREACH_LINE(line, lint->text) {
                if (!streq(line->key, s->key) || line->kind != LINE_ASSIGNMENT)
                        continue;

                if (!streq(line->section, "Socket"))
                        lint_add(lint, STATUS_FAIL, &d, line, xstrdup("Move it to [Socket]."),
                                 "%s= is in [%.64s], so systemd drops the line", s->key, line->section);
                else if (!parse_value(s, line->value, &parsed))
                        lint_add(
                                lint, STATUS_FAIL, &d, line,
                                xformat("Write %s.", s->is_duration ? "a time span such as 2s" : "a number"),
                                "systemd rejects \"%.*s\", and drops it", (int) line->own_length,
                                line->value);
                else {
                        last = line;
                        value = parsed;
                }
        }

        if (!last) {
                if (!s->needs)
                        report_add(lint->report,
                                   &(Finding){ .status = STATUS_INFO, .name = s->name, .directive = s->key },
                                   "it is not set, so systemd's default applies");
        } else if (s->needs && !is_on(lint->text, s->needs))
                lint_add(lint, STATUS_WARN, &d, last, xformat("Add %s=yes, or remove the line.", s->needs),
                         "it does nothing without %s=yes", s->needs);
        else if (!s->needs && value == 0)
                lint_add(lint, STATUS_WARN, &d, last, xstrdup("Remove the line to get the default."),
                         "0 switches off the limit on how often the socket starts its service");
        else
                lint_add(lint, STATUS_PASS, &d, last, NULL, "it is set to %s", last->value);
}

static void read_drop_ins(const char *path, UnitText *text) {
        _cleanup_(buffer_done) Buffer pattern = { 0 };
        _cleanup_(globfree) glob_t found = { 0 };

        for (; *path; path++)
                buffer_addf(&pattern, "%s%c", strchr("\\*?[", *path) ? "\\" : "", *path);
        buffer_add(&pattern, ".d/*.conf");

        if (glob(pattern.text, 0, NULL, &found) == 0)
                FOREACH_ARRAY(file, found.gl_pathv, found.gl_pathc)
                        (void) unit_text_read(text, *file);
}

int socket_check(const char *path, Report *report) {
        _cleanup_(unit_text_done) UnitText text = { 0 };
        bool has_section = false;

        int r = unit_text_read(&text, path);
        if (r < 0)
                return log_error_errno(r, "Cannot read %s: %m", path);

        read_drop_ins(path, &text);
        FOREACH_LINE(line, &text) {
                if (line->kind == LINE_FATAL || line->kind == LINE_OVERSIZED)
                        return log_error_errno(EBADMSG, "%s:%u: systemd stops reading the file: %s.",
                                               line->path, line->number, line->value);
                has_section = has_section || line_is_in(line, "Socket");
        }
        if (!has_section)
                return log_error_errno(EINVAL, "%s has no [Socket] section. Name a socket unit's file.",
                                       path);

        FOREACH_ELEMENT(s, settings)
                check_setting(&(Lint){ .text = &text, .report = report }, s);
        report_settle(report, &(Strv){ 0 });
        return 0;
}
