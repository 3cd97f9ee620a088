/* SPDX-License-Identifier: MIT */

/* Also judges its limits, such as MaxConnections=. They are no sandbox, so the gate does not. */

#include "socket-operand.h"
#include "generator/lib/policy/text/context.h"
#include "generator/lib/unit/numbers.h"
#include "hook/files/template-text.h"
#include "probe/rules/forecast/forecast.h"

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

static bool parse_value(const SocketSetting *s, const char *text, uint64_t *ret) {
        if (s->is_duration && streq(text, "infinity")) {
                *ret = UINT64_MAX;
                return true;
        }
        return s->is_duration ? parse_duration(text, USEC_PER_SEC, ret) :
                                parse_number(text, 0, UINT32_MAX, ret);
}

static void check_setting(const Lint *lint, const SocketSetting *s) {
        const Directive d = { .key = s->key, .name = s->name };
        const Line *last = NULL;
        uint64_t value = 0, parsed;

        FOREACH_LINE(line, lint->text) {
                if (!streq(line->key, s->key) || line->kind != LINE_ASSIGNMENT)
                        continue;
                if (text_has_placeholder(line->value))
                        return;

                if (!streq(line->section, "Socket"))
                        lint_add(lint, STATUS_FAIL, CODE_WRONG_SECTION, &d, line,
                                 xstrdup("Move it to [Socket]."),
                                 "%s= is in [%.64s], so systemd drops the line", s->key, line->section);
                else if (!parse_value(s, line->value, &parsed))
                        lint_add(
                                lint, STATUS_FAIL, CODE_REJECTED_VALUE, &d, line,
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
        } else if (s->needs && !unit_text_is_true(lint->text, s->needs))
                lint_add(lint, STATUS_WARN, CODE_SOCKET_SETTING_IDLE, &d, last,
                         xformat("Add %s=yes, or remove the line.", s->needs),
                         "it does nothing without %s=yes", s->needs);
        else if (!s->needs && value == 0)
                lint_add(lint, STATUS_WARN, CODE_TRIGGER_LIMIT_OFF, &d, last,
                         xstrdup("Remove the line to get the default."),
                         "0 switches off the limit on how often the socket starts its service");
        else
                lint_add(lint, STATUS_PASS, CODE_NONE, &d, last, NULL, "it is set to %s", last->value);
}

static int rules_of_socket(const PlanInput *in, Plan *plan, _unused_ void *userdata) {
        FOREACH_ELEMENT(s, settings)
                check_setting(&(Lint){ .text = &in->subject->text, .report = &plan->report }, s);
        rules_forecast(&plan->sandbox, /* host= */ NULL, &plan->report);
        return 0;
}

int judge_socket_operand(const UnitTree *tree, const char *operand, PlanFor purpose, unsigned version,
                         Result *result) {
        _cleanup_(subject_done) Subject subject = { 0 };

        int r = subject_find_socket(tree, operand, &subject);
        if (r < 0)
                return r;

        unit_text_reread_templates(&subject.text);
        replace_string(&result->unit, xstrdup(subject.id));
        result->path = xstrdup(subject.fragment);
        return judge_unit(&(PlanInput){ .purpose = purpose, .subject = &subject, .version = version },
                          rules_of_socket, /* userdata= */ NULL, &result->report);
}
