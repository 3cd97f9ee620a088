/* SPDX-License-Identifier: MIT */

/* Takes a unit through the steps that planner.h lists. */

#include <assert.h>
#include <unistd.h>

#include "directory-modes.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/gate/gate.h"
#include "generator/lib/gate/slices.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/policy/requirements/require.h"
#include "generator/lib/policy/text/lint.h"
#include "generator/lib/policy/unread.h"
#include "generator/lib/policy/verdict.h"
#include "generator/lib/unit/template.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/manager/from-properties.h"
#include "host-facts.h"
#include "no-probe-findings.h"
#include "planner.h"
#include "probe/evidence/self/self.h"
#include "probe/rules/bypass/handed-socket.h"
#include "probe/rules/forecast/forecast.h"

static void read_probe_command(const LoadedUnit *unit, Plan *plan) {
        const LoadedCommand *probe = unit_state_probe(&unit->state);

        if (probe) {
                plan->stamp = plan_keep(plan, probe->stamp);
                plan->mode = probe->ignores_failure ? MODE_WARN : MODE_YES;
        }
}

static void note_no_probe(const LoadedUnit *unit, const UnitContext *context, const Sandbox *written,
                          PlanFor purpose, Plan *plan) {
        NoProbe no_probe = { 0 };

        /* A copy has no gate to ask. */
        if (purpose == PLAN_FOR_COPY)
                no_probe = no_probe_find(&unit->text, context, written, &(Limits){ 0 });
        else if (purpose == PLAN_FOR_START && isempty(plan->stamp))
                no_probe = unit->gate.no_probe;
        if (!no_probe.key)
                return;

        plan->no_probe = plan_keep(plan, no_probe.key);
        report_no_probe(&unit->text, &no_probe, &plan->report);
}

static void warn_of_unloaded_files(const LoadedUnit *unit, Report *report) {
        STRV_FOREACH(path, &unit->unloaded)
                report_add(
                        report,
                        &(Finding){ .status = STATUS_WARN,
                                    .code = CODE_NEEDS_RELOAD,
                                    .name = "unit_files",
                                    .directive = KEY_OPT_IN,
                                    .fix = codes[CODE_NEEDS_RELOAD].fix },
                        "%s changed since the manager loaded the unit, so only what is loaded is enforced",
                        *path);
}

static void load_from_manager(const PlanInput *in, const UnitContext *context, Sandbox *written,
                              Plan *plan) {
        const LoadedUnit *unit = in->loaded;

        plan->unit = plan_keep(plan, unit->id);
        plan->no_level_prefix = !unit->has_level_prefix;
        plan->brief = opt_in_logs_summary(&unit->text);
        plan->host.lacks_bpf_framework = unit->facts.lacks_bpf_framework;
        read_probe_command(unit, plan);

        sandbox_from_text(&unit->text, context, written);
        note_no_probe(unit, context, written, in->purpose, plan);
        warn_of_unloaded_files(unit, &plan->report);
        sandbox_from_properties(unit, written, &plan->sandbox);
        plan->has_pam = plan->sandbox.has_pam;
}

static void look_at_host(const PlanInput *in, Plan *plan) {
        Self self;

        if (!in->host)
                self_init(&self, &plan->sandbox, /* thorough= */ false);
        host_facts_collect(&plan->sandbox, in->host ?: &self.evidence, &plan->host);
        note_opened_directories(in->loaded, plan);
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

/* ProtectProc= depends on the user, which a drop-in alone or a template's tag leaves open. No FAIL may rest
 * on a guess. */
static void drop_unprovable(const Subject *subject, Sandbox *s) {
        if (subject->partial || subject->scope != SCOPE_SYSTEM || s->user.unknown || s->group.unknown ||
            s->dynamic_user.unknown || s->capability_bounding_set.unknown)
                s->protect_proc.on = false;
        if (s->root_directory.unknown)
                s->root_directory.on = false;
}

static bool has_template_beside(const char *fragment) {
        const char *suffix = fragment ? endswith(fragment, SERVICE_SUFFIX) : NULL;
        if (!suffix)
                return false;

        _cleanup_free_ char *template = xformat("%.*s@" SERVICE_SUFFIX, (int) (suffix - fragment), fragment);
        return access(template, F_OK) >= 0;
}

/* The manager knows which sockets a loaded unit has. For any other, only the files do. */
static void judge_sockets(const PlanInput *in, const SocketUser *service, Report *report) {
        _cleanup_(socket_index_done) SocketIndex sockets = { 0 };
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };

        if (in->tree && !in->subject->partial)
                socket_units_judge_written(in->tree, in->sockets, service, report);
        if (!in->loaded || !sockets_may_bypass(service->sandbox))
                return;

        if (in->purpose != PLAN_FOR_COPY && in->loaded->triggered_by.n == 0)
                return;

        unit_tree_scan(&tree, in->index->root, &in->index->dirs, TREE_WHOLE);
        if (in->purpose == PLAN_FOR_COPY)
                socket_units_judge_written(&tree, &sockets, service, report);
        else
                socket_units_judge(&tree, &in->loaded->triggered_by, service, report);
}

static void judge_unread_files(const DirIndex *index, const Lint *lint, Plan *plan) {
        _cleanup_(unread_files_done) UnreadFiles files = { 0 };

        unread_files_find(index, lint->unit.name ?: UNNAMED_SERVICE, lint->text, &files);
        rules_unread(&files, lint->text, &plan->sandbox, &plan->report);
}

UnitContext plan_input_context(const PlanInput *in) {
        const Subject *subject = in->subject;

        if (in->loaded)
                return loaded_unit_context(in->loaded);
        return (UnitContext){ .name = unit_name_kind(subject->id) != NAME_INVALID ? subject->id : NULL,
                              .fragment = subject->fragment,
                              .scope = subject->scope,
                              .version = in->version ?: KNOWN_SYSTEMD_VERSION,
                              .has_placeholders = in->purpose == PLAN_FOR_LINT };
}

void plan_build(const PlanInput *in, Plan *ret) {
        _cleanup_(sandbox_done) Sandbox written = { 0 };
        Plan *plan = ret;

        assert(in->purpose < PLAN_FOR_FORECAST ? in->loaded && in->index && !in->tree :
                                                 !in->loaded && in->subject);

        const UnitContext unit = plan_input_context(in);
        const Lint lint = { .text = in->loaded ? &in->loaded->text : &in->subject->text,
                            .unit = unit,
                            .written = in->loaded ? &written : NULL,
                            .is_partial = !in->loaded && in->subject->partial,
                            .version_is_assumed = !in->loaded && in->version == 0,
                            .commands_are_loaded = in->loaded && in->purpose != PLAN_FOR_COPY,
                            .is_outdated = in->loaded && in->loaded->is_outdated,
                            .has_template_beside = has_template_beside(unit.fragment),
                            .report = &plan->report };

        plan_init(plan, unit.scope, unit.version);
        policy_parse(lint.text, &plan->policy);
        if (in->loaded)
                load_from_manager(in, &unit, &written, plan);
        else {
                sandbox_from_text(lint.text, &unit, &plan->sandbox);
                plan->sandbox.slice_denies_addresses =
                        slice_may_deny_addresses(&lint, in->tree, &plan->sandbox);
        }
        plan->sandbox.is_partial = lint.is_partial || lint.text->is_socket;

        lint_unit(&lint, &plan->sandbox);
        if (in->loaded)
                look_at_host(in, plan);
        judge_sockets(in, &(SocketUser){ .unit = &unit, .text = lint.text, .sandbox = &plan->sandbox },
                      &plan->report);
        rules_require(&(Baseline){ .policy = &plan->policy,
                                   .text = lint.text,
                                   .unit = &unit,
                                   .loaded = &plan->sandbox,
                                   .written = lint.written ?: &plan->sandbox,
                                   .partial = lint.is_partial },
                      &plan->report);
        if (in->index)
                judge_unread_files(in->index, &lint, plan);
        if (!in->loaded)
                drop_unprovable(in->subject, &plan->sandbox);
}

static Basis basis_of(const PlanInput *in) {
        switch (in->purpose) {
        case PLAN_FOR_PROCESS:
                return BASIS_RUNNING;
        case PLAN_FOR_FORECAST:
                return BASIS_FORECAST;
        case PLAN_FOR_LINT:
                return in->subject->partial ? BASIS_FRAGMENT : BASIS_TEXT;
        default:
                return BASIS_START;
        }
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

int judge_unit(const PlanInput *in, EvidenceRules rules, void *userdata, Report *ret) {
        _cleanup_(plan_done) Plan plan;

        assert(ret->n_findings == 0);

        plan_build(in, &plan);
        int r = rules(in, &plan, userdata);
        if (r < 0)
                return r;

        policy_apply(&plan.policy, basis_of(in), &plan.report);
        if (!in->loaded)
                place_findings(in->subject, &plan.report);
        *ret = TAKE(plan.report);
        return 0;
}

static int rules_without_evidence(_unused_ const PlanInput *in, Plan *plan, _unused_ void *userdata) {
        rules_forecast(&plan->sandbox, /* host= */ NULL, &plan->report);
        return 0;
}

void judge_settings(const PlanInput *in, Report *ret) {
        (void) judge_unit(in, rules_without_evidence, /* userdata= */ NULL, ret);
}
