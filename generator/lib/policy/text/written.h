/* SPDX-License-Identifier: MIT */

/* Whether another line makes up for one that systemd drops. */

#pragma once

#include "context.h"

/* One directive's lines, and what the flawless ones among them say in the end. */
typedef struct Written {
        Declaration declaration;
        const Line *last_reset;
        Map items[2]; /* of the lines without, and with, a "~" */
} Written;

void written_load(const Lint *lint, const Directive *d, Written *ret);
void written_done(Written *w);

/* Whether what a dropped line (or, unless NULL, one item of it) was meant to do is done, or undone, by a
 * good line. */
bool written_supersedes(const Lint *lint, const Written *w, const Line *dropped, const char *item);
