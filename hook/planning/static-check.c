/* SPDX-License-Identifier: MIT */

/* The hook's lint, and what the probe is sure to find as far as the text foretells it. */

#include "static-check.h"
#include "generator/lib/gate/slices.h"
#include "generator/lib/policy/policy-rules.h"
#include "generator/lib/policy/verdict.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/files/setting.h"
#include "hook/files/template-text.h"
#include "next-start.h"
#include "probe/rules/forecast/forecast.h"
#include "socket-check.h"

/* Takes out what depends on something that the text leaves open, so that nothing is foreseen of it. */
static void drop_unprovable(const Subject *subject, Sandbox *s) {
        if (subject->partial || subject->scope != SCOPE_SYSTEM || s->user.unknown || s->group.unknown ||
            s->dynamic_user.unknown || s->capability_bounding_set.unknown)
                s->protect_proc.on = false;
        s->is_partial = subject->partial || subject->text.is_socket;
        if (s->root_directory.unknown)
                s->root_directory.on = false;
}

static bool slice_may_deny_addresses(const Lint *lint, const UnitTree *tree, const Sandbox *s) {
        const char *slice = unit_text_value(lint->text, "Slice");

        /* Only an allow list that stands alone depends on it. */
        if (!s->ip_address_allow.on || s->ip_address_deny.on)
                return false;
        if (!tree || text_has_placeholder(slice))
                return !isempty(slice);
        return slices_deny_addresses(tree, &lint->unit, lint->text);
}

/* The first line of [Service] in the main file stands for the unit as a whole. */
static void place_findings(const Subject *subject, Report *report) {
        const UnitText *text = &subject->text;

        FOREACH_LINE(line, text)
                if (line->path == text->lines->path && streq(line->section, unit_text_section(text)) &&
                    !streq(line->path, REQUIRE_OPTION)) {
                        report_place_findings(report, line->path, line->number);
                        return;
                }
        if (subject->fragment)
                report_place_findings(report, subject->fragment, 1);
}

void static_check_service(const Subject *subject, const StaticCheck *how, Report *report) {
        _cleanup_(policy_done) Policy policy = { 0 };
        _cleanup_(sandbox_done) Sandbox sandbox = { 0 };
        const Lint lint = { .text = &subject->text,
                            .unit = { .name = unit_name_kind(subject->id) != NAME_INVALID ? subject->id :
                                                                                            NULL,
                                      .fragment = subject->fragment,
                                      .scope = subject->scope,
                                      .version = how->version ?: KNOWN_SYSTEMD_VERSION,
                                      .has_placeholders = !how->forecast },
                            .is_partial = subject->partial,
                            .version_is_assumed = how->version == 0,
                            .report = report };

        sandbox_from_text(&subject->text, &lint.unit, &sandbox);
        sandbox.slice_denies_addresses = slice_may_deny_addresses(&lint, how->tree, &sandbox);
        lint_unit(&lint, &sandbox);
        if (subject->text.is_socket)
                socket_check_settings(&lint);

        policy_parse(&subject->text, &policy);
        rules_policy(&(PolicyCheck){ .text = &subject->text,
                                     .unit = &lint.unit,
                                     .policy = &policy,
                                     .sandbox = &sandbox,
                                     .partial = subject->partial,
                                     .index = how->index },
                     report);

        drop_unprovable(subject, &sandbox);
        if (how->machine)
                forecast_next_start(how->machine, &subject->text, &lint.unit, &sandbox, report);
        else
                rules_forecast(&sandbox, /* host= */ NULL, report);
        if (how->tree && !subject->partial)
                socket_units_judge_written(
                        how->tree, how->sockets,
                        &(SocketUser){ .unit = &lint.unit, .text = &subject->text, .sandbox = &sandbox },
                        report);
        policy_apply(&policy,
                     how->forecast            ? BASIS_FORECAST :
                             subject->partial ? BASIS_FRAGMENT :
                                                BASIS_TEXT,
                     report);
        place_findings(subject, report);
}

bool subject_declares_sandbox(const Subject *subject) {
        _cleanup_(report_done) Report report = { 0 };

        FOREACH_DIRECTIVE(d)
                if (directive_isolates(d) && setting_line(&subject->text, d->key))
                        return true;

        /* A misspelt directive, or a requirement, declares one too. */
        static_check_service(subject, &(StaticCheck){ .forecast = true }, &report);
        return report_count(&report, STATUS_FAIL) > 0;
}
