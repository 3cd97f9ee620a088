/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/basic/table.h"
#include "probe/finding/report.h"

/* What the hook tells the probe. On disk it has a unit file's syntax, with a section for each member, a line
 * for each row, and a checksum at the end. */
typedef struct Plan {
        Table header;   /* Unit, Stamp, Mode, Ignore */
        Table host;     /* The world outside the sandbox, as the hook saw it. */
        Table loaded;   /* The unit's properties, by their D-Bus names. */
        Table promises; /* The directives to check. A row for each line that sets one: file:line, value. */
        Report report;  /* The hook's own findings. */
} Plan;

void plan_done(Plan *plan);

char *plan_format(const Plan *plan);

/* -EPROTONOSUPPORT for another version, -EBADMSG for a plan that is cut short or damaged. */
int plan_parse(const char *data, size_t size, Plan *ret);

/* "-" is standard input. */
int plan_read(const char *path, Plan *ret);
