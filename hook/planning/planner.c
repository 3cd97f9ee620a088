/* SPDX-License-Identifier: MIT */

#include "planner.h"
#include "generator/gate/layout.h"
#include "generator/gate/obstacle.h"
#include "host-facts.h"
#include "probe/evidence/calls.h"
#include "probe/rules/text/lint.h"

static void add_gate_header(const LoadedUnit *unit, Table *header) {
        table_add(header, "Unit", unit->id);

        FOREACH_ROW(command, table_record(&unit->properties, "ExecStartPre"))
                if (!isempty(strv_get(command, 1))) {
                        record_clear(table_ensure(header, "Stamp"));
                        record_clear(table_ensure(header, "Mode"));
                        table_add(header, "Stamp", strv_get(command, 1));
                        table_add(header, "Mode",
                                  mode_to_string(word_in("ignore-failure", strv_get(command, 0)) ?
                                                         MODE_WARN :
                                                         MODE_YES));
                }
}

static bool is_own_bind(const Strv *bind) {
        const char *source = strv_get(bind, 0);

        return streq(strv_get(bind, 2), "yes") &&
                (streq(source, PROBE_PATH) || strstr(source, "/" PLAN_DIR_NAME "/") ||
                 streq(strv_get(bind, 1), "/run/" PLAN_DIR_NAME "/" PROGRAM_NAME)) &&
                strstr(strv_get(bind, 1), "/" PROGRAM_NAME "/");
}

static void set_own_binds_apart(LoadedUnit *unit, Table *header) {
        Record *binds = table_ensure(&unit->properties, "BindReadOnlyPaths");
        size_t n_kept = 0;

        FOREACH_ROW(row, binds)
                if (is_own_bind(row)) {
                        table_add(header, "View", strv_get(row, 1));
                        strv_done(row);
                } else
                        binds->rows[n_kept++] = *row;
        binds->n_rows = n_kept;
}

static void copy_property(const LoadedUnit *unit, const char *name, Table *loaded) {
        if (!table_has(loaded, name))
                FOREACH_ROW(row, table_record(&unit->properties, name))
                        table_add_copy(loaded, name, row);
}

static void copy_properties(const LoadedUnit *unit, Plan *plan) {
        FOREACH_DIRECTIVE(d) {
                if (!table_has(&plan->promises, d->key) &&
                    (d->has_default || !directive_is_on(d, &unit->properties)))
                        continue;

                _cleanup_free_ char *soft = xformat("%sSoft", d->key),
                                    *startup = xformat("Startup%s", d->key);

                copy_property(unit, directive_property(d), &plan->loaded);
                copy_property(unit, soft, &plan->loaded);

                /* An unset one reads as zero or as infinity, either of which would excuse a missing limit.
                 */
                if (unit_text_last(&unit->text, startup))
                        copy_property(unit, startup, &plan->loaded);
        }

        FOREACH_ARRAY(record, unit->properties.records, unit->properties.n_records)
                if ((*record)->n_rows > 0 && property_is_context((*record)->key))
                        copy_property(unit, (*record)->key, &plan->loaded);
}

/* In an allow list, the manager does not show a call that has an answer of its own ("~mount:EPERM"). */
static void add_call_answers(const LoadedUnit *unit, Table *header) {
        _cleanup_(strv_done) Strv words = { 0 }, answers = { 0 };

        if (!table_is(&unit->properties, "SystemCallFilter", "yes"))
                return;

        unit_text_words(&unit->text, STRINGS("SystemCallFilter"), &words);
        STRV_FOREACH(word, &words) {
                const char *colon = strchr(*word, ':');

                if (colon)
                        strv_add_unique(&answers,
                                        streq(colon + 1, "kill")                       ? "kill" :
                                                errno_from_string(colon + 1) == ENOSYS ? "ENOSYS" :
                                                                                         "errno");
        }

        if (answers.n > 0)
                table_add_row(header, "CallAnswers", &answers);
}

/* What the probe would do to such a unit, its own earlier command does. */
static void fail_if_namespace_is_spent(const LoadedUnit *unit, const Obstacle *obstacle, Report *report) {
        const Directive *d = directive_find(obstacle->line->key);

        if (!d || d->mechanism != BY_NAMESPACE)
                return;

        FOREACH_STRING(key, "ExecCondition", "ExecStartPre") {
                const Line *line = unit_text_last(&unit->text, key);

                if (line && !isempty(line->value) &&
                    line != find_prefixed_command(&unit->text, key, PREFIX_PLUS))
                        lint_add(&(Lint){ .edited = unit->edited, .report = report }, STATUS_FAIL, CODE_NONE,
                                 d, line,
                                 xstrdup("Move that step into ExecStart=, or into a unit of its own."),
                                 "ExecStart= comes after %s=, and %s", key, obstacle->why);
        }
}

static void note_obstacle(const LoadedUnit *unit, Plan *plan) {
        if (table_has(&plan->header, "Stamp"))
                return;

        Obstacle obstacle = obstacle_find(&unit->text, unit->scope);
        if (!obstacle.line)
                return;

        _cleanup_free_ char *origin = line_origin(obstacle.line);
        table_add(&plan->header, "Obstacle", obstacle.line->key);
        report_add(&plan->report,
                   &(Finding){ .status = STATUS_WARN, .name = "no_probe", .directive = obstacle.line->key },
                   "the gate runs no probe, and enforces only what it can tell from outside the sandbox: %s "
                   "(%s). "
                   "\"" PROGRAM_NAME " check\" tests the rest.",
                   obstacle.why, origin);
        fail_if_namespace_is_spent(unit, &obstacle, &plan->report);
}

void plan_build(LoadedUnit *unit, PlanFor purpose, Plan *ret) {
        _cleanup_(opt_in_done) OptIn opt_in = { 0 };
        Plan plan = { 0 };

        add_gate_header(unit, &plan.header);
        set_own_binds_apart(unit, &plan.header);
        add_call_answers(unit, &plan.header);
        note_obstacle(unit, &plan);

        opt_in_parse(&unit->text, &opt_in);
        if (opt_in.ignore.n > 0)
                table_add_copy(&plan.header, "Ignore", &opt_in.ignore);

        lint_unit(&(Lint){
                .text = &unit->text,
                .loaded = &unit->properties,
                .commands_are_loaded = purpose == PLAN_FOR_UNIT,
                .unit = { .name = unit->id,
                          .fragment = table_get(&unit->properties, "FragmentPath"),
                          .scope = unit->scope,
                          .version = unit->version },
                .edited = unit->edited,
                .report = &plan.report,
                .promises = &plan.promises,
        });

        copy_properties(unit, &plan);
        host_facts_collect(unit, &plan);
        *ret = plan;
}
