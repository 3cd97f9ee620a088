/* SPDX-License-Identifier: MIT */

#include "planner.h"
#include "directory-modes.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/gate/gate.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/policy/policy-rules.h"
#include "generator/lib/policy/text/lint.h"
#include "hook/manager/from-properties.h"
#include "host-facts.h"
#include "probe/evidence/self/self.h"
#include "probe/rules/bypass/handed-socket.h"
#include "socket-units.h"

static void read_probe_command(const LoadedUnit *unit, Plan *plan) {
        FOREACH_ROW(command, table_record(&unit->properties, "ExecStartPre"))
                if (!isempty(strv_get(command, COMMAND_STAMP))) {
                        plan->stamp = plan_keep(plan, strv_get(command, COMMAND_STAMP));
                        plan->mode = word_in("ignore-failure", strv_get(command, COMMAND_FLAGS)) ?
                                MODE_WARN :
                                MODE_YES;
                }
}

static bool is_own_bind(const Strv *bind) {
        const char *source = strv_get(bind, 0);

        return streq(strv_get(bind, 2), "yes") &&
                (streq(source, PROBE_PATH) || strstr(source, "/" PLAN_DIR_NAME "/") ||
                 streq(strv_get(bind, 1), "/run/" PLAN_DIR_NAME "/" PROGRAM_NAME)) &&
                strstr(strv_get(bind, 1), "/" PROGRAM_NAME "/");
}

static void set_own_binds_apart(LoadedUnit *unit, Sandbox *s) {
        Record *binds = table_ensure(&unit->properties, "BindReadOnlyPaths");
        size_t n_kept = 0;

        FOREACH_ROW(row, binds)
                if (is_own_bind(row)) {
                        strv_add(&s->own_binds, strv_get(row, 1));
                        strv_done(row);
                } else
                        binds->rows[n_kept++] = *row;
        binds->n_rows = n_kept;
}

void fail_if_namespace_is_spent(const UnitText *text, const NoProbe *no_probe, Report *report) {
        const Directive *d = directive_find(no_probe->line->key);

        if (!d || d->mechanism != BY_NAMESPACE)
                return;

        FOREACH_STRING(key, "ExecCondition", "ExecStartPre") {
                const Line *line = unit_text_last(text, key);

                if (line && !isempty(line->value) && line != find_prefixed_command(text, key, PREFIX_PLUS))
                        lint_add(&(Lint){ .report = report }, STATUS_FAIL, CODE_NAMESPACE_SPENT, d, line,
                                 xstrdup(codes[CODE_NAMESPACE_SPENT].fix),
                                 "ExecStart= comes after %s=, and %s", key, no_probe->why);
        }
}

static void note_no_probe(const LoadedUnit *unit, const UnitContext *context, PlanFor purpose, Plan *plan) {
        NoProbe no_probe = { 0 };

        /* A copy has no gate to ask. */
        if (purpose == PLAN_FOR_COPY)
                no_probe = no_probe_find(&unit->text, context, &(Limits){ 0 });
        else if (purpose == PLAN_FOR_UNIT && isempty(plan->stamp) && unit->gate.no_probe.key)
                no_probe = (NoProbe){ .line = &unit->gate.no_probe, .why = unit->gate.no_probe_why };
        if (!no_probe.line)
                return;

        plan->no_probe = plan_keep(plan, no_probe.line->key);
        report_add(&plan->report,
                   &(Finding){ .status = STATUS_WARN,
                               .code = CODE_NO_PROBE,
                               .name = "no_probe",
                               .directive = no_probe.line->key,
                               .file = no_probe.line->path,
                               .line = no_probe.line->number,
                               .fix = codes[CODE_NO_PROBE].fix },
                   "the gate runs no probe, and enforces only what it can tell from outside the sandbox: %s",
                   no_probe.why);
        fail_if_namespace_is_spent(&unit->text, &no_probe, &plan->report);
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

void dir_index_scan_scope(DirIndex *index, Scope scope) {
        _cleanup_(strv_done) Strv dirs = { 0 };

        scope_search_path(scope, &dirs);
        dir_index_scan(index, "", &dirs);
}

/* The manager knows which sockets a unit has. For a copy, only the files do. */
static void judge_sockets(const SocketUser *service, PlanFor purpose, const DirIndex *index,
                          Report *report) {
        _cleanup_(socket_index_done) SocketIndex sockets = { 0 };
        _cleanup_(unit_tree_done) UnitTree tree = { 0 };
        _cleanup_(strv_done) Strv triggers = { 0 };

        FOREACH_ROW(row, table_record(service->unit->properties, "TriggeredBy"))
                strv_add(&triggers, strv_get(row, 0));
        if (!sockets_may_bypass(service->sandbox) || (purpose != PLAN_FOR_COPY && triggers.n == 0))
                return;

        unit_tree_scan(&tree, index->root, &index->dirs, TREE_WHOLE);
        if (purpose == PLAN_FOR_COPY)
                socket_units_judge_written(&tree, &sockets, service, report);
        else
                socket_units_judge(&tree, &triggers, service, report);
}

static void build(LoadedUnit *unit, PlanFor purpose, Evidence *outside, const DirIndex *index, Plan *ret) {
        _cleanup_(sandbox_done) Sandbox written = { 0 };
        const UnitContext context = loaded_unit_context(unit);
        Plan *plan = ret;

        plan_init(plan, unit->scope, unit->version);
        plan->unit = plan_keep(plan, unit->id);
        plan->no_level_prefix = table_is(&unit->properties, "SyslogLevelPrefix", "no");
        plan->brief = opt_in_logs_summary(&unit->text);
        plan->host.lacks_bpf_framework = word_in("-BPF_FRAMEWORK", table_get(&unit->properties, "Features"));

        read_probe_command(unit, plan);
        set_own_binds_apart(unit, &plan->sandbox);
        note_no_probe(unit, &context, purpose, plan);
        warn_of_unloaded_files(unit, &plan->report);
        policy_parse(&unit->text, &plan->policy);

        sandbox_from_text(&unit->text, &context, &written);
        sandbox_from_properties(unit, &written, &plan->sandbox);
        lint_unit(&(Lint){ .text = &unit->text,
                           .unit = context,
                           .written = &written,
                           .commands_are_loaded = purpose != PLAN_FOR_COPY,
                           .is_outdated = unit->is_outdated,
                           .report = &plan->report },
                  &plan->sandbox);
        host_facts_collect(&plan->sandbox, outside, &plan->host);
        note_opened_directories(unit, plan);
        plan->has_pam = plan->sandbox.has_pam;

        plan->sandbox.is_partial = unit->text.is_socket;
        judge_sockets(&(SocketUser){ .unit = &context, .text = &unit->text, .sandbox = &plan->sandbox },
                      purpose, index, &plan->report);

        rules_policy(&(PolicyCheck){ .text = &unit->text,
                                     .unit = &context,
                                     .policy = &plan->policy,
                                     .sandbox = &plan->sandbox,
                                     .is_loaded = true,
                                     .index = index },
                     &plan->report);
}

void plan_build(LoadedUnit *unit, PlanFor purpose, const DirIndex *index, Plan *ret) {
        Self self;

        self_init(&self, &ret->sandbox, /* thorough= */ false);
        build(unit, purpose, &self.evidence, index, ret);
}

void plan_build_for_process(LoadedUnit *unit, Evidence *outside, const DirIndex *index, Plan *ret) {
        build(unit, PLAN_FOR_PROCESS, outside, index, ret);
}
