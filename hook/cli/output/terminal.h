/* SPDX-License-Identifier: MIT */

/* Output for people. It has colour only on a terminal, and not under $NO_COLOR. */

#pragma once

#include "progress.h"
#include "result.h"

void print_heading(const Result *result);
void print_findings(const Report *report, Status mildest);
void print_report(const Result *result);

/* The same without the PASS and INFO lines. */
void print_problems(const Result *result);

/* Rows of cells, the first of which is the header. A cell that is a verdict gets its colour. */
typedef struct Grid {
        Strv *rows;
        size_t n_rows;
} Grid;

Strv *grid_add_row(Grid *grid, const char *const *cells);
void grid_print(const Grid *grid);
void grid_done(Grid *grid);

/* Appends the cells FAIL, WARN and PASS. */
void row_add_counts(Strv *row, const Result *result);
