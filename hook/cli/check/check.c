/* SPDX-License-Identifier: MIT */

/* The verb "check", which starts a copy of each sandbox, or with --dry-run only reads the text. */

#include <stdio.h>

#include "generator/lib/basic/layout.h"
#include "generator/lib/policy/policy.h"
#include "hook/cli/output/listing.h"
#include "hook/cli/output/terminal.h"
#include "hook/cli/socket-operand.h"
#include "hook/cli/verbs.h"
#include "hook/files/setting.h"
#include "hook/planning/planner.h"
#include "hook/trial/check-unit.h"
#include "hook/trial/temporary-unit.h"
#include "run-command.h"

#define FAILED_DIRECTIVES_SHOWN 3

/* Whether the unit asks for isolation, and not just for a user or a limit. */
static bool subject_declares_sandbox(const Subject *subject) {
        _cleanup_(report_done) Report report = { 0 };
        _cleanup_(sandbox_done) Sandbox s;

        subject_read_sandbox(subject, &s);
        FOREACH_DIRECTIVE(d)
                if (directive_isolates(d) && sandbox_get(&s, d)->on)
                        return true;

        /* A misspelt directive, or a requirement, declares one too. */
        judge_settings(&(PlanInput){ .purpose = PLAN_FOR_FORECAST, .subject = subject }, &report);
        return report_count(&report, STATUS_FAIL) > 0;
}

/* With a session that has no bus, only the text is judged. */
static int examine_service(const Session *session, const Options *options, const char *operand,
                           Result *result) {
        _cleanup_(subject_done) Subject subject = { 0 };

        /* What the manager listed is a unit, whatever files the working directory has. */
        int r = (options->all ? subject_find_unit : subject_find)(&session->tree, options->scope, operand,
                                                                  &subject);
        if (r < 0)
                return r;

        replace_string(&result->unit, xstrdup(subject.id));
        result->path = xstrdup(subject.fragment);
        unit_text_require(&subject.text, &options->require);

        if (session->bus && !streq(subject.id, subject.run_as))
                log_info("%s is a template, so its instance %s is checked.", subject.id, subject.run_as);
        if (session->bus && !subject_declares_sandbox(&subject))
                log_info("%s declares no sandbox, so there is little to check.", subject.id);
        if (session->bus)
                return check_unit(session, &subject,
                                  &(CheckOptions){ .thorough = options->thorough,
                                                   .exec_check_seconds = options->exec_check ?
                                                           options->exec_check_seconds :
                                                           0 },
                                  &result->report);

        judge_settings(&(PlanInput){ .purpose = PLAN_FOR_FORECAST, .subject = &subject }, &result->report);
        if (options->dry_run)
                result->command = run_command_format(&subject);
        return 0;
}

/* With --require=, all of them: a service without a sandbox is the likeliest to fall short. */
static int list_sandboxed_services(const Session *session, const Options *options, Strv *ret) {
        _cleanup_(strv_done) Strv running = { 0 };

        int r = session_list_running_services(session, &running);
        if (r < 0)
                return r;

        STRV_FOREACH(name, &running) {
                _cleanup_(subject_done) Subject subject = { 0 };

                subject_read(&session->tree, session->scope, *name, &subject);
                if (subject.fragment && !startswith(*name, TEMPORARY_PREFIX) &&
                    (options->require.n > 0 || subject_declares_sandbox(&subject)))
                        strv_add(ret, *name);
        }
        return 0;
}

static char *name_failures(const Report *report) {
        _cleanup_(strv_done) Strv names = { 0 };

        FOREACH_FINDING(f, report)
                if (f->status == STATUS_FAIL)
                        strv_add_unique(&names, f->directive);

        _cleanup_free_ char *shown =
                strv_join(&(Strv){ .items = names.items, .n = MIN(names.n, FAILED_DIRECTIVES_SHOWN) }, " ");
        return xformat("%s%s", shown, names.n > FAILED_DIRECTIVES_SHOWN ? " ..." : "");
}

static void print_table(const Options *options, const Results *results) {
        _cleanup_(grid_done) Grid grid = { 0 };
        const char *scope = scope_option(options->scope);
        size_t n_passed = 0;

        if (results->n == 0) {
                puts("No running service declares a sandbox.");
                return;
        }

        (void) grid_add_row(&grid, STRINGS("UNIT", "VERDICT", "FAIL", "WARN", "PASS", "FAILED"));
        FOREACH_RESULT(result, results) {
                Strv *row = grid_add_row(&grid, STRINGS(result->unit, result_verdict(result)));

                row_add_counts(row, result);
                if (result_count(result, STATUS_FAIL) > 0)
                        strv_consume(row, name_failures(&result->report));
                n_passed += result_exit_status(result) == EXIT_NO_FAIL;
        }
        grid_print(&grid);

        printf("\n%zu of %zu services have no FAIL.\n", n_passed, results->n);
        printf("For a full report:       " PROGRAM_NAME "%s check %s\n", scope, results->items[0].unit);
        printf("To check at every start: " PROGRAM_NAME "%s enable UNIT\n", scope);
}

ExitStatus verb_check(const Options *options) {
        _cleanup_(session_done) Session session = { 0 };
        _cleanup_(results_done) Results results = { 0 };
        _cleanup_(strv_done) Strv running = { 0 };
        const Strv *operands = options->all ? &running : &options->operands;
        bool starts_copy = !options->dry_run && (options->all || options->operands.n > 0);

        if (!starts_copy)
                unit_tree_scan_scope(&session.tree, options->scope);
        else if (session_open(options->scope, &session) < 0 ||
                 (options->all && list_sandboxed_services(&session, options, &running) < 0))
                return EXIT_CANNOT_CHECK;
        else
                temporary_units_sweep(&session);

        STRV_FOREACH(operand, operands) {
                if (options->all)
                        progress_show(results.n, operands->n, *operand);

                Result *result = results_add(&results, *operand);
                bool socket = endswith(*operand, SOCKET_SUFFIX) && operand_is_file(*operand);
                listing_conclude(options, &results,
                                 socket ? judge_socket_operand(NULL, *operand, PLAN_FOR_FORECAST,
                                                               /* version= */ 0, result) :
                                          examine_service(&session, options, *operand, result));
        }
        progress_clear();

        STRV_FOREACH(path, &options->socket_units)
                listing_conclude(options, &results,
                                 judge_socket_operand(NULL, *path, PLAN_FOR_FORECAST, /* version= */ 0,
                                                      results_add(&results, *path)));

        if (options->all)
                results_sort_worst_first(&results);
        if (options->all && options->output == OUTPUT_TEXT)
                print_table(options, &results);
        return listing_finish(options, &results);
}
