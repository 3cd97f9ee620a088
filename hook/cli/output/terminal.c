/* SPDX-License-Identifier: MIT */

/* Prints reports and aligned tables, with ANSI colours. */

#include <assert.h>
#include <stdio.h>
#include <unistd.h>

#include "generator/lib/basic/escape.h"
#include "terminal.h"

#define ANSI_BOLD "\033[1m"
#define ANSI_RED "\033[1;31m"
#define ANSI_GREEN "\033[32m"
#define ANSI_YELLOW "\033[1;33m"
#define ANSI_NORMAL "\033[0m"

#define COLUMNS_MAX 9

static void print_in(const char *colour, const char *text) {
        if (colour && is_terminal(STDOUT_FILENO) && isempty(getenv("NO_COLOR")))
                printf("%s%s" ANSI_NORMAL, colour, text);
        else
                fputs(text, stdout);
}

static const char *colour_of(const char *word) {
        if (STR_IN_SET(word, "FAIL", "ERROR"))
                return ANSI_RED;
        return streq(word, "WARN") ? ANSI_YELLOW : streq(word, "PASS") ? ANSI_GREEN : NULL;
}

void print_heading(const Result *result) {
        _cleanup_free_ char *unit = escape_unprintable(result->unit),
                            *path = escape_unprintable(result->path ?: "no main file");

        print_in(ANSI_BOLD, unit);
        printf(" (%s)\n", path);
}

void print_findings(const Report *report, Status mildest) {
        FOREACH_FINDING(f, report) {
                _cleanup_free_ char *line = finding_format(f);
                const char *status = status_to_string(f->status);

                if (f->status < mildest)
                        continue;

                putchar('[');
                print_in(colour_of(status), status);
                puts(strchr(line, ']'));
        }
}

static void print_from(const Result *result, Status mildest) {
        print_findings(&result->report, mildest);
        if (result->report_is_lost)
                return;

        printf("Summary: %zu PASS, %zu FAIL, %zu WARN, %zu INFO\n", result_count(result, STATUS_PASS),
               result_count(result, STATUS_FAIL), result_count(result, STATUS_WARN),
               result_count(result, STATUS_INFO));
}

void print_report(const Result *result) {
        print_from(result, STATUS_PASS);
}

void print_problems(const Result *result) {
        print_from(result, STATUS_WARN);
}

Strv *grid_add_row(Grid *grid, const char *const *cells) {
        Strv row = { 0 };

        for (; *cells; cells++)
                strv_consume(&row, escape_unprintable(*cells));
        ARRAY_APPEND(grid->rows, grid->n_rows, row);
        return grid->rows + grid->n_rows - 1;
}

void row_add_counts(Strv *row, const Result *result) {
        static const Status columns[] = { STATUS_FAIL, STATUS_WARN, STATUS_PASS };

        FOREACH_ELEMENT(status, columns)
                strv_consume(row,
                             result_knows_count(result, *status) ?
                                     xformat("%4zu", result_count(result, *status)) :
                                     xstrdup("   -"));
}

void grid_print(const Grid *grid) {
        size_t widths[COLUMNS_MAX] = { 0 };

        FOREACH_ARRAY(row, grid->rows, grid->n_rows)
                for (size_t i = 0; i < COLUMNS_MAX; i++)
                        widths[i] = MAX(widths[i], strlen(strv_get(row, i)));

        FOREACH_ARRAY(row, grid->rows, grid->n_rows) {
                assert(row->n <= COLUMNS_MAX);

                for (size_t i = 0; i < row->n; i++) {
                        if (i > 0)
                                printf("%*s", (int) (widths[i - 1] - strlen(row->items[i - 1]) + 2), "");
                        print_in(row == grid->rows ? ANSI_BOLD : colour_of(row->items[i]), row->items[i]);
                }
                putchar('\n');
        }
}

void grid_done(Grid *grid) {
        FOREACH_ARRAY(row, grid->rows, grid->n_rows)
                strv_done(row);
        free(grid->rows);
}
