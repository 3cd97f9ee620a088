/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/gate/opt-in.h"
#include "generator/gate/policy.h"
#include "generator/model/sandbox.h"
#include "host.h"
#include "probe/evidence/recording.h"
#include "probe/finding/report.h"

typedef struct PlanFile {
        const char *path;
        uint64_t modified;
} PlanFile;

/* What the hook tells the probe, and the probe tells "check". On disk it is lines of text, as codec.h
 * describes them, with a checksum at the end. No string is NULL. */
typedef struct Plan {
        const char *unit;
        const char *stamp;    /* of the probe's command, or "" if the unit has none */
        const char *obstacle; /* the key of the setting that rules a probe out, or "" */
        Mode mode;            /* MODE_NO where it is not known */
        bool no_level_prefix; /* SyslogLevelPrefix=no */
        bool brief;           /* A start without a FAIL logs its summary alone. */
        bool repeat;          /* Restart= is trying again after a refusal. */

        PlanFile *files; /* of the unit */
        size_t n_files;
        Strv control_dirs; /* where "systemctl set-property" writes */

        Sandbox sandbox;
        Host host;
        Policy policy;
        Report report;       /* Starts with the hook's own findings. */
        Recording recording; /* only in the tests */
        Strv strings;
} Plan;

void plan_init(Plan *plan, Scope scope, unsigned version);
void plan_done(Plan *plan);

/* Returns a copy that lasts as long as the Plan. */
const char *plan_keep(Plan *plan, const char *string);

char *plan_format(const Plan *plan);

/* -EPROTONOSUPPORT for another version, -EBADMSG for a plan that is cut short or damaged. */
int plan_parse(const char *data, size_t size, Plan *ret);

/* The same for just the lines between the version and the checksum. */
int plan_parse_lines(const char *data, size_t size, Plan *ret);

/* "-" is standard input. */
int plan_read(const char *path, Plan *ret);
