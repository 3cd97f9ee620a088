/* SPDX-License-Identifier: MIT */

/* The verb "status": the verdict of each unit's last start, and what has changed since. */

#include <time.h>

#include "denials.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/policy/unread.h"
#include "generator/lib/unit/numbers.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/cli/enable/pin.h"
#include "hook/cli/output/output.h"
#include "hook/cli/verbs.h"
#include "hook/gate/gate-record.h"
#include "hook/gate/gate-state.h"
#include "hook/manager/invocations.h"
#include "next-start.h"
#include "status-text.h"
#include "verdict.h"

typedef struct Review {
        const Options *options;
        UnitTree tree;
        DirIndex index;
        ManagerView manager;
        History history;
        Map gate_records;
        Map watchers;
        Map seen;
        Results results;
        Subject *subjects; /* one for each result, until those are sorted */
        size_t n_subjects;
        bool any_renames_its_log;
} Review;

static void review_done(Review *review) {
        unit_tree_done(&review->tree);
        dir_index_done(&review->index);
        manager_view_done(&review->manager);
        history_done(&review->history);
        map_done(&review->gate_records);
        watchers_done(&review->watchers);
        map_done(&review->seen);
        results_done(&review->results);
        FOREACH_ARRAY(subject, review->subjects, review->n_subjects)
                subject_done(subject);
        free(review->subjects);
}

/* Returns how many are overdue. */
static size_t list_waivers(const Subject *subject, WaiverList *list) {
        _cleanup_(policy_done) Policy policy = { 0 };
        size_t n_overdue = 0;

        policy_parse(&subject->text, &policy);
        FOREACH_WAIVER(w, &policy) {
                waiver_list_add(list, subject->id, w);
                n_overdue += w->overdue;
        }
        return n_overdue;
}

static char *find_unread_opt_in(const DirIndex *index, const Subject *subject) {
        _cleanup_(report_done) Report report = { 0 };
        _cleanup_(unread_files_done) UnreadFiles files = { 0 };

        unread_files_find(index, subject->id, &subject->text, &files);
        rules_unread(&files, &subject->text, /* s= */ NULL, &report);
        if (report.n_findings == 0)
                return NULL;

        const Finding *f = report.findings;
        return xformat("%s:%u: %s. %s", f->file, f->line, f->seen, f->fix ?: codes[f->code].fix);
}

static char *find_reset_of_pin(const Subject *subject) {
        bool has_pin = false;

        FOREACH_LINE(line, &subject->text)
                if (line_is_pinned(line))
                        has_pin = true;
                else if (has_pin && line_sets_own_key(line, KEY_REQUIRE) && isempty(line->value) &&
                         !line->abandoned)
                        return xformat("%s:%u: an empty " KEY_REQUIRE "= drops its pin.", line->path,
                                       line->number);
        return NULL;
}

static char *find_override(const Subject *subject) {
        OptIn opt_in;

        opt_in_parse(&subject->text, &opt_in);
        if (!opt_in.overridden)
                return find_reset_of_pin(subject);

        _cleanup_free_ char *description = opt_in_describe_override(&opt_in);
        return xformat("%s:%u: %s.", opt_in.line->path, opt_in.line->number, description);
}

static void add_unit(Review *review, const char *name, bool even_if_off) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };
        _cleanup_(gate_state_done) GateState state = { 0 };
        _cleanup_(subject_done) Subject subject = { 0 };

        unit_tree_find(&review->tree, name, &sources);
        if (unit_is_ours(name) || !map_add_key(&review->seen, sources.id))
                return;

        /* The watcher is off until it has an instance. */
        if (streq(name, WATCHER_PREFIX SERVICE_SUFFIX) && !even_if_off)
                return;

        bool can_start = sources.fragment && !unit_tree_is_masked(&review->tree, &sources);
        if (!can_start && !even_if_off)
                return;

        subject_read(&review->tree, review->options->scope, name, &subject);
        gate_state_read(&subject, &review->manager, &state);

        size_t n_overdue = list_waivers(&subject, &review->results.waivers);
        _cleanup_free_ char *unread =
                can_start && !subject.text.is_socket ? find_unread_opt_in(&review->index, &subject) : NULL;
        _cleanup_free_ char *override = find_override(&subject);
        bool off = state.asked == MODE_NO && state.gated == MODE_NO;
        bool lost = can_start && opt_in_is_lost(&review->gate_records, &subject);
        if (off && !lost && !unread && !override && !even_if_off &&
            !map_contains(&review->watchers, subject.id))
                return;

        Result *result = results_add(&review->results, subject.id);
        result->path = subject.fragment ? xstrdup(subject.fragment) : NULL;
        result->mode = mode_to_string(state.asked);
        result->gated = state.gated != MODE_NO;
        result->pinned = pin_is_in_force(&subject.text);
        result->problem = can_start ? TAKE(state.problem) : NULL;
        if (unread && off)
                result->problem = xformat("not gated: it asks for the check in %s", unread);
        else if (unread)
                result_note(result, NOTE_OPT_IN_UNREAD, "asks for more in %s", unread);
        if (lost)
                result->notes[NOTE_OPT_IN_LOST] = describe_lost_opt_in(subject.scope, subject.id);
        if (override)
                result_note(result, NOTE_WEAKENED, "is weakened by %s", override);
        if (n_overdue > 0)
                result_note(result, NOTE_WAIVER_OVERDUE, "has a waiver that is past its review date.");

        review->any_renames_its_log |= !isempty(unit_text_value(&subject.text, "SyslogIdentifier"));
        ARRAY_APPEND(review->subjects, review->n_subjects, TAKE(subject));
}

static int add_named_units(Review *review) {
        STRV_FOREACH(operand, &review->options->operands) {
                _cleanup_free_ char *name = NULL;

                int r = operand_to_gateable_name(*operand, &name);
                if (r < 0)
                        return r;
                add_unit(review, name, /* even_if_off= */ true);
        }
        return history_read(&review->history, review->options->boot, review->any_renames_its_log);
}

static int add_all_units(Review *review) {
        _cleanup_(strv_done) Strv names = { 0 }, reported = { 0 };
        const char *boot = review->options->boot;

        unit_tree_list(&review->tree, &names);
        unit_tree_list_sockets(&review->tree, &names);

        /* Instances have no file to be found by. */
        MAP_FOREACH(unit, &review->manager.units)
                if (!boot && unit_name_kind(unit->key) == NAME_INSTANCE)
                        strv_add(&names, unit->key);
        MAP_FOREACH(record, &review->gate_records)
                if (gate_record_of(&review->gate_records, record->key) != RECORD_ENDED)
                        strv_add(&names, record->key);
        MAP_FOREACH(watched, &review->watchers)
                strv_add(&names, watched->key);
        strv_sort(&names);

        /* An earlier boot had other units and other modes, so its reports come first. */
        if (!boot)
                STRV_FOREACH(name, &names)
                        add_unit(review, *name, /* even_if_off= */ false);

        int r = history_read(&review->history, boot, review->any_renames_its_log || boot);
        if (r < 0)
                return r;

        history_list(&review->history, &reported);
        strv_sort(&reported);
        STRV_FOREACH(name, &reported)
                add_unit(review, *name, /* even_if_off= */ boot);
        if (boot)
                STRV_FOREACH(name, &names)
                        add_unit(review, *name, /* even_if_off= */ false);
        return 0;
}

static void find_watchers(Review *review) {
        _cleanup_(strv_done) Strv running = { 0 };

        list_running_units(SCOPE_SYSTEM, &running);
        watchers_find(&review->tree, &running, &review->watchers);
}

static void add_denials(const Review *review, const Subject *subject, Result *result) {
        const WatcherUnit *watcher = map_get(&review->watchers, result->unit);
        _cleanup_(policy_done) Policy policy = { 0 };

        if (!watcher)
                return;

        policy_parse(&subject->text, &policy);
        denials_find(/* root= */ "", watcher, &policy, result);
}

static int judge(Review *review, const Subject *subject, Result *result) {
        _cleanup_(last_start_done) LastStart start = { 0 };
        const Options *options = review->options;
        UnitHistory *history = history_of(&review->history, result->unit);

        int r = options->boot ? 0 : last_start_fetch(&review->manager, options->scope, result->unit, &start);
        if (r < 0)
                return log_error_errno(r, "Cannot ask the service manager about %s: %m", result->unit);

        /* Without a gate there is no probe, so whatever looks like its report is the service's. */
        if (result->gated || options->boot)
                verdict_find(options->scope, &start, history, (uint64_t) time(NULL) * USEC_PER_SEC, result);
        drift_find(options->scope, &start, history, result);

        if (!options->boot)
                note_next_start(&review->tree, subject, &review->manager,
                                result->report_is_lost ? NULL : history->start.stamp, result);
        add_denials(review, subject, result);
        return 0;
}

static void explain_no_report(const Options *options, Result *result) {
        const char *scope = scope_option(options->scope);

        if (!result->path)
                log_error("There is no unit %s, and no report of one. \"systemctl%s list-unit-files\" lists "
                          "the units.",
                          result->unit, scope);
        else if (unit_name_kind(result->unit) == NAME_TEMPLATE)
                log_error("%s is a template. Name one of its instances.", result->unit);
        else if (result->notes[NOTE_NO_VERDICT])
                log_error("%s has no report of its last start. \"" PROGRAM_NAME
                          "%s check %s\" checks it now.",
                          result->unit, scope, result->unit);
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
        _cleanup_(review_done) Review review = { .options = options,
                                                 .history.scope = options->scope,
                                                 .results.are_of_status = true };
        bool all = options->operands.n == 0;

        int r = manager_view_open(options->scope, &review.manager);
        if (r < 0)
                (void) log_warning_errno(
                        r, "Cannot reach the service manager, so only the journal is read: %m");

        unit_tree_scan_scope(&review.tree, options->scope);
        dir_index_scan(&review.index, review.tree.root, &review.tree.dirs);
        if (!options->boot)
                gate_records_read(options->scope, &review.gate_records);
        if (!options->boot && options->scope == SCOPE_SYSTEM)
                find_watchers(&review);
        if ((all ? add_all_units : add_named_units)(&review) < 0)
                return EXIT_CANNOT_CHECK;

        for (size_t i = 0; i < review.n_subjects; i++)
                if (judge(&review, review.subjects + i, review.results.items + i) < 0)
                        return EXIT_CANNOT_CHECK;

        if (all)
                results_sort_worst_first(&review.results);
        else
                FOREACH_RESULT(result, &review.results) {
                        if (options->output == OUTPUT_TEXT && (result->path || result->reported))
                                status_print_unit(result, &review.results.waivers);
                        if (!result->reported && (result->gated || !result->denied.watcher) &&
                            result_exit_status(result) == EXIT_NO_FAIL)
                                explain_no_report(options, result);
                }

        results_print(options->output, &review.results);
        if (options->output == OUTPUT_TEXT && all)
                status_print_overview(options->scope, &review.results);

        /* In the overview, one unit that could not be checked does not hide another that is down. */
        FOREACH_RESULT(result, &review.results)
                if (all && result_has_outage(result))
                        return EXIT_FAIL;
        return results_exit_status(&review.results);
}
