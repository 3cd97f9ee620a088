/* SPDX-License-Identifier: MIT */

/* Prints its table, notes and waivers. */

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "generator/lib/basic/escape.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/unit/numbers.h"
#include "hook/cli/options.h"
#include "hook/cli/output/terminal.h"
#include "status-text.h"

static char *format_time(uint64_t usec) {
        time_t seconds = (time_t) (usec / USEC_PER_SEC);
        char text[64] = "";
        struct tm tm;

        if (localtime_r(&seconds, &tm))
                (void) strftime(text, sizeof(text), "%a %Y-%m-%d %H:%M:%S %Z", &tm);
        return xstrdup(text);
}

static void add_unit_row(Grid *grid, const Result *result) {
        _cleanup_(strv_done) Strv names = { 0 };
        Strv *row = grid_add_row(
                grid,
                STRINGS(result->unit, result->mode, yes_no(result->gated), result_verdict(result) ?: "-"));

        row_add_counts(row, result);
        strv_consume(row, result->reported ? format_time(result->time_usec) : xstrdup("-"));
        FOREACH_NOTE(note, result)
                strv_add(&names, notes[note].name);
        if (result->pinned)
                strv_add(&names, "pinned");
        strv_consume(row, names.n > 0 ? strv_join(&names, ",") : xstrdup("-"));
}

/* Those to leave out are a mask. */
static void add_remarks(Buffer *b, const char *subject, const Result *result, unsigned left_out) {
        _cleanup_free_ char *problem = escape_unprintable(result->problem ?: "");

        if (result->problem)
                buffer_addf(b, "%s is %s\n", subject, problem);
        FOREACH_NOTE(note, result)
                if (!(left_out >> note & 1))
                        buffer_addf(b, "%s %s\n", subject, result->notes[note]);
}

/* The unit is NULL for all waivers. */
static void print_waivers(const WaiverList *list, const char *unit) {
        _cleanup_(grid_done) Grid grid = { 0 };

        (void) grid_add_row(&grid, STRINGS("WAIVER", "APPLIES TO", "REVIEW", "PLACE", "REASON"));
        FOREACH_LISTED_WAIVER(w, list) {
                if (unit && !strv_contains(&w->units, unit))
                        continue;

                _cleanup_free_ char *place = xformat("%s:%u", w->file, w->line);
                _cleanup_free_ char *review =
                        xformat("%s%s", w->review ?: "-", w->overdue ? " (overdue)" : "");
                _cleanup_free_ char *units =
                        w->units.n == 1 ? xstrdup(w->units.items[0]) : xformat("%zu units", w->units.n);

                (void) grid_add_row(&grid, STRINGS(w->word, units, review, place, w->reason ?: "-"));
        }

        if (grid.n_rows > 1) {
                putchar('\n');
                grid_print(&grid);
        }
}

void status_print_overview(Scope scope, const Results *results) {
        _cleanup_(buffer_done) Buffer remarks = { 0 };
        _cleanup_(grid_done) Grid grid = { 0 };

        (void) grid_add_row(
                &grid,
                STRINGS("UNIT", "MODE", "GATED", "VERDICT", "FAIL", "WARN", "PASS", "CHECKED", "NOTES"));
        FOREACH_RESULT(result, results) {
                add_unit_row(&grid, result);
                add_remarks(&remarks, result->unit, result, /* left_out= */ 1U << NOTE_WAIVER_OVERDUE);
        }

        if (results->n > 0)
                grid_print(&grid);
        else
                printf("No service has opted in. Try \"" PROGRAM_NAME
                       "%s check --all\", and then \"" PROGRAM_NAME "%s enable UNIT\".\n",
                       scope_option(scope), scope_option(scope));
        if (remarks.text)
                printf("\n%s", remarks.text);
        print_waivers(&results->waivers, NULL);
}

static void print_denials(const Result *result) {
        const Denied *denied = &result->denied;

        printf("Watcher: %s\n", denied->watcher);
        if (!result->notes[NOTE_DENIALS_UNKNOWN] || denied->n_fail + denied->n_warn > 0)
                printf("Denials: %" PRIu64 " FAIL, %" PRIu64 " WARN\n", denied->n_fail, denied->n_warn);
        if (denied->n_lost > 0)
                printf("Events lost: %" PRIu64 "\n", denied->n_lost);
        print_findings(&denied->report, STATUS_WARN);
}

void status_print_unit(const Result *result, const WaiverList *waivers) {
        _cleanup_(buffer_done) Buffer remarks = { 0 };

        print_heading(result);
        printf("Mode: %s\n", result->mode);
        if (result->pinned)
                puts("It is pinned, so a looser sandbox is a FAIL.");
        if (result->notes[NOTE_REFUSED])
                puts("It was refused at its last start.");
        add_remarks(&remarks, "It", result, /* left_out= */ 1U << NOTE_REFUSED |
                            (result->denied.has_report ? 1U << NOTE_DENIED | 1U << NOTE_DENIAL_HANDLED : 0));
        fputs(remarks.text ?: "", stdout);

        if (result->reported) {
                _cleanup_free_ char *time = format_time(result->time_usec);

                printf("Checked: %s\n", time);
                print_report(result);
        }

        if (result->notes[NOTE_DRIFT]) {
                _cleanup_free_ char *time = format_time(result->drift_usec);

                printf("Drift found: %s\n", time);
                print_findings(&result->drift, STATUS_WARN);
        }

        if (result->denied.watcher)
                print_denials(result);
        print_waivers(waivers, result->unit);
}
