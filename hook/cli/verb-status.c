/* SPDX-License-Identifier: MIT */

#include <stdio.h>
#include <time.h>

#include "generator/gate/layout.h"
#include "generator/unit/unit-name.h"
#include "hook/cli/output/output.h"
#include "hook/cli/output/terminal.h"
#include "hook/cli/review/gate-state.h"
#include "hook/cli/review/history.h"
#include "verbs.h"

typedef struct Review {
        const Options *options;
        UnitTree tree;
        Map seen;
        Results results;
        bool any_renames_its_log;
} Review;

static void review_done(Review *review) {
        unit_tree_done(&review->tree);
        map_done(&review->seen);
        results_done(&review->results);
}

static void add_unit(Review *review, const char *name, bool even_if_off) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(gate_state_done) GateState state = { 0 };
        _cleanup_(subject_done) Subject subject = { 0 };

        unit_tree_find(&review->tree, name, &sources);
        if (map_contains(&review->seen, sources.id) || startswith(name, HOOK_PREFIX) ||
            startswith(name, DISCARD_PREFIX))
                return;

        subject_read(&review->tree, review->options->scope, name, &subject);
        gate_state_read(&subject, &state);

        bool can_start = subject.fragment && !unit_tree_is_masked(&review->tree, &sources);
        if (!even_if_off && (!can_start || (state.asked == MODE_NO && state.gated == MODE_NO)))
                return;

        Result *result = results_add(&review->results, subject.id);
        result->path = TAKE(subject.fragment);
        result->mode = mode_to_string(state.asked);
        result->gated = state.gated != MODE_NO;
        result->problem = can_start ? TAKE(state.problem) : NULL;

        (void) map_add_key(&review->seen, subject.id);
        review->any_renames_its_log |= !isempty(unit_text_value(&subject.text, "SyslogIdentifier"));
}

static int add_units(Review *review) {
        _cleanup_(strv_done) Strv ids = { 0 };

        STRV_FOREACH(operand, &review->options->operands) {
                _cleanup_free_ char *name = NULL;

                int r = operand_to_service_name(*operand, &name);
                if (r < 0)
                        return r;
                add_unit(review, name, /* even_if_off= */ true);
        }

        if (review->options->operands.n == 0)
                unit_tree_list(&review->tree, &ids);
        STRV_FOREACH(id, &ids)
                add_unit(review, *id, /* even_if_off= */ false);
        return 0;
}

static int add_reports(Review *review) {
        const Options *options = review->options;
        _cleanup_(history_done) History history = { 0 };
        _cleanup_(strv_done) Strv reported = { 0 };

        int r = history_read(options->scope, options->boot, review->any_renames_its_log, &history);
        if (r < 0)
                return r;

        /* Instances have no file to be found by, and an earlier boot may have had other units. */
        if (options->operands.n == 0)
                history_list(&history, &reported);
        STRV_FOREACH(name, &reported)
                add_unit(review, *name, /* even_if_off= */ options->boot);

        FOREACH_RESULT(result, &review->results) {
                PastReport *past = history_find(&history, result->unit);

                /* Without a gate there is no probe, so whatever looks like its report is the service's. */
                if (!past || (!result->gated && !options->boot))
                        continue;

                result->reported = true;
                result->report = TAKE(past->report);
                result->time_usec = past->time_usec;
                memcpy(result->logged_counts, past->counts, sizeof(past->counts));
        }
        return 0;
}

static char *format_time(uint64_t usec) {
        time_t seconds = (time_t) (usec / 1000000);
        char text[64] = "";
        struct tm tm;

        if (localtime_r(&seconds, &tm))
                (void) strftime(text, sizeof(text), "%a %Y-%m-%d %H:%M:%S %Z", &tm);
        return xstrdup(text);
}

static void print_overview(const Review *review) {
        _cleanup_(grid_done) Grid grid = { 0 };
        const char *scope = scope_option(review->options->scope), *before = "\n";

        if (review->results.n == 0) {
                printf("No service has opted in. Try \"" PROGRAM_NAME
                       "%s check --all\", and then \"" PROGRAM_NAME "%s enable UNIT\".\n",
                       scope, scope);
                return;
        }

        (void) grid_add_row(&grid,
                            STRINGS("UNIT", "MODE", "GATED", "VERDICT", "FAIL", "WARN", "PASS", "CHECKED"));
        FOREACH_RESULT(result, &review->results) {
                Strv *row = grid_add_row(&grid,
                                         STRINGS(result->unit, result->mode, yes_no(result->gated),
                                                 result_verdict(result) ?: "-"));

                row_add_counts(row, result);
                strv_consume(row, result->reported ? format_time(result->time_usec) : xstrdup("-"));
        }
        grid_print(&grid);

        FOREACH_RESULT(result, &review->results)
                if (result->problem)
                        printf("%s%s is %s\n", TAKE(before) ?: "", result->unit, result->problem);
}

static void print_unit(const Result *result) {
        print_heading(result);
        printf("Mode: %s\n", result->mode);
        if (result->problem)
                printf("It is %s\n", result->problem);

        if (result->reported) {
                _cleanup_free_ char *time = format_time(result->time_usec);

                printf("Checked: %s\n", time);
                print_report(result);
        }
}

static void explain_no_report(const Options *options, Result *result) {
        const char *scope = scope_option(options->scope);

        if (!result->path)
                log_error("There is no unit %s, and no report of one. \"systemctl%s list-unit-files\" lists "
                          "the units.",
                          result->unit, scope);
        else if (service_name_kind(result->unit) == NAME_TEMPLATE)
                log_error("%s is a template. Name one of its instances.", result->unit);
        else
                log_error("%s has no report in %s boot, because it %s. \"" PROGRAM_NAME
                          "%s check %s\" checks it now.",
                          result->unit, options->boot ? "that" : "this",
                          result->gated || options->boot ? "has not started behind the gate" :
                                                           "has not opted in",
                          scope, result->unit);
        result_take_error(result);
}

ExitStatus verb_status(const Options *options) {
        _cleanup_(review_done) Review review = { .options = options };

        unit_tree_scan_scope(&review.tree, options->scope);
        if (add_units(&review) < 0 || add_reports(&review) < 0)
                return EXIT_CANNOT_CHECK;

        if (options->operands.n == 0)
                results_sort_worst_first(&review.results);
        else
                FOREACH_RESULT(result, &review.results) {
                        if (options->output == OUTPUT_TEXT && (result->path || result->reported))
                                print_unit(result);
                        if (!result->reported && !result->problem)
                                explain_no_report(options, result);
                }

        results_print(options->output, &review.results);
        if (options->output == OUTPUT_TEXT && options->operands.n == 0)
                print_overview(&review);
        return results_exit_status(&review.results);
}
