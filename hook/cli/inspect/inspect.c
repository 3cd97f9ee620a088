/* SPDX-License-Identifier: MIT */

/* The verb "inspect": judges each service, and then prints the reports or the tables of --all. */

#include <inttypes.h>
#include <stdio.h>

#include "drift-log.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/unit/unit-name.h"
#include "hook/cli/output/deferred-log.h"
#include "hook/cli/output/listing.h"
#include "hook/cli/output/terminal.h"
#include "hook/cli/verbs.h"
#include "hook/files/subject.h"
#include "inspection.h"

#define WORDS_SHOWN 3

typedef enum Exposure {
        EXPOSURE_NONE,
        EXPOSURE_LOOPBACK,
        EXPOSURE_NETWORK,
} Exposure;

/* What came of one operand, until it can be printed. */
typedef struct Inspection {
        int outcome; /* as of inspect_service() */
        Result result;
        Survey survey;
        DeferredLog messages;
} Inspection;

typedef struct Inspections {
        Inspection *items;
        size_t n;
        DeferredLog messages; /* about none of them */
} Inspections;

/* A running service that has no sandbox. */
typedef struct Bare {
        char *unit;
        Survey survey;
} Bare;

typedef struct BareList {
        Bare *items;
        size_t n;
        Map names;
} BareList;

static void bare_list_done(BareList *l) {
        FOREACH_ARRAY(bare, l->items, l->n) {
                free(bare->unit);
                survey_done(&bare->survey);
        }
        free(l->items);
        map_done(&l->names);
}

static Exposure exposure_of(const Bare *bare) {
        STRV_FOREACH(socket, &bare->survey.sockets)
                if (!endswith(*socket, LOOPBACK_MARK))
                        return EXPOSURE_NETWORK;
        return bare->survey.sockets.n > 0 ? EXPOSURE_LOOPBACK : EXPOSURE_NONE;
}

static int compare_exposure(const void *a, const void *b) {
        return CMP(exposure_of(b), exposure_of(a));
}

static char *join_first(const Strv *words) {
        _cleanup_free_ char *shown =
                strv_join(&(Strv){ .items = words->items, .n = MIN(words->n, WORDS_SHOWN) }, " ");

        return xformat("%s%s", shown, words->n > WORDS_SHOWN ? " ..." : "");
}

static void print_bare(BareList *l) {
        _cleanup_(grid_done) Grid grid = { 0 };

        array_sort(l->items, l->n, sizeof(Bare), compare_exposure);
        (void) grid_add_row(&grid, STRINGS("NO SANDBOX", "UID", "LISTENS ON"));
        FOREACH_ARRAY(bare, l->items, l->n) {
                _cleanup_free_ char *uid = xformat("%" PRIu64, bare->survey.uid),
                                    *sockets = join_first(&bare->survey.sockets);

                (void) grid_add_row(&grid, STRINGS(bare->unit, uid, isempty(sockets) ? "-" : sockets));
        }
        grid_print(&grid);
}

static void add_verdict(Grid *grid, const Result *result) {
        Strv *row = grid_add_row(grid, STRINGS(result->unit, result_verdict(result)));
        _cleanup_(strv_done) Strv failed = { 0 };

        FOREACH_FINDING(f, &result->report)
                if (f->status == STATUS_FAIL)
                        strv_add_unique(&failed, f->directive);

        row_add_counts(row, result);
        if (failed.n > 0)
                strv_consume(row, join_first(&failed));
}

static void print_tables(const Options *options, const Results *results, BareList *bare) {
        _cleanup_(grid_done) Grid grid = { 0 };
        size_t n_failed = 0;

        if (results->n == 0) {
                puts("No service is running.");
                return;
        }

        (void) grid_add_row(&grid, STRINGS("UNIT", "VERDICT", "FAIL", "WARN", "PASS", "FAILED"));
        FOREACH_RESULT(result, results) {
                n_failed += result_count(result, STATUS_FAIL) > 0;
                if (!map_contains(&bare->names, result->unit) || result_exit_status(result) != EXIT_NO_FAIL)
                        add_verdict(&grid, result);
        }

        if (grid.n_rows > 1) {
                grid_print(&grid);
                putchar('\n');
        }
        if (bare->n > 0) {
                print_bare(bare);
                putchar('\n');
        }

        printf("Running services: %zu. With a FAIL: %zu. Without a sandbox: %zu.\n", results->n, n_failed,
               bare->n);
        printf("For a full report: " PROGRAM_NAME "%s inspect %s\n", scope_option(options->scope),
               results->items[0].unit);
}

static void inspect_operand(Inspector *inspector, const char *operand, Inspection *i) {
        const Options *options = inspector->options;
        _cleanup_free_ char *name = NULL;

        int r = operand_to_service_name(operand, &name);
        if (r >= 0 && service_name_kind(name) == NAME_TEMPLATE)
                r = log_error_errno(EINVAL, "%s is a template. Name an instance that is running.", name);
        if (r >= 0)
                r = inspect_service(inspector, name, &i->result, &i->survey);

        /* With --all, it has stopped since it was listed. */
        if (r == 0 && !options->all)
                r = log_error_errno(ESRCH,
                                    "%s has no running process. \"" PROGRAM_NAME
                                    "%s check\" tests a service without one.",
                                    i->result.unit, scope_option(options->scope));
        i->outcome = r;
}

/* Writes nothing. A write can wait for ever, as behind a pager, and each path that the inspector has open
 * keeps its mount busy. */
static int inspect_all(const Options *options, Inspections *ret) {
        _cleanup_(inspector_done) Inspector inspector = { 0 };
        _cleanup_(strv_done) Strv running = { 0 };
        const Strv *operands = options->all ? &running : &options->operands;

        log_defer(&ret->messages);
        int r = inspector_open(options, &inspector);
        if (r >= 0 && options->all)
                r = session_list_running_services(&inspector.session, &running);
        if (r < 0)
                return r;

        STRV_FOREACH(operand, operands) {
                if (options->all && startswith(*operand, TEMPORARY_PREFIX))
                        continue;

                Inspection i = { .result.unit = xstrdup(*operand) };

                log_defer(&i.messages);
                inspect_operand(&inspector, *operand, &i);
                log_defer(&ret->messages);
                ARRAY_APPEND(ret->items, ret->n, i);
        }
        return 0;
}

static void conclude(const Options *options, Inspection *i, Results *results, BareList *bare) {
        _cleanup_(survey_done) Survey survey = TAKE(i->survey);
        int r = i->outcome;

        log_release(&i->messages);
        if (r == 0) {
                free(i->result.unit);
                return;
        }

        ARRAY_APPEND(results->items, results->n, TAKE(i->result));
        Result *result = results->items + results->n - 1;

        result->reported = r > 0;
        if (r > 0 && options->journal)
                r = drift_log_if_changed(options->scope, result, survey.invocation_id);
        listing_conclude(options, results, r);

        if (r >= 0 && !survey.has_sandbox && map_add_key(&bare->names, result->unit))
                ARRAY_APPEND(bare->items, bare->n,
                             (Bare){ .unit = xstrdup(result->unit), .survey = TAKE(survey) });
}

ExitStatus verb_inspect(const Options *options) {
        _cleanup_(results_done) Results results = { 0 };
        _cleanup_(bare_list_done) BareList bare = { 0 };
        Inspections inspections = { 0 };

        int r = inspect_all(options, &inspections);
        log_release(&inspections.messages);
        if (r < 0)
                return EXIT_CANNOT_CHECK;

        FOREACH_ARRAY(i, inspections.items, inspections.n)
                conclude(options, i, &results, &bare);
        free(inspections.items);

        if (options->all)
                results_sort_worst_first(&results);
        if (options->all && options->journal)
                drift_log_forget_others(options->scope, &results);
        else if (options->all && options->output == OUTPUT_TEXT)
                print_tables(options, &results, &bare);
        return listing_finish(options, &results);
}
