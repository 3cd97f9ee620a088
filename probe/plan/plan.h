/* SPDX-License-Identifier: MIT */

/* The plan: what the hook tells the probe, and the probe tells "check". */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/sandbox.h"
#include "generator/lib/policy/opt-in.h"
#include "generator/lib/policy/policy.h"
#include "host.h"

typedef struct PlanFile {
        const char *path;
        uint64_t modified;
} PlanFile;

/* On disk it is lines of text, as codec.h
 * describes them, with a checksum at the end. No string is NULL. */
typedef struct Plan {
        const char *unit;
        const char *stamp;    /* of the probe's command, or "" if the unit has none */
        const char *no_probe; /* the key of the setting that rules a probe out, or "" */
        Mode mode;            /* MODE_NO where it is not known */
        bool no_level_prefix; /* SyslogLevelPrefix=no */
        bool brief;           /* A start without a FAIL logs its summary alone. */
        bool has_pam;         /* The report may end up under another unit. */
        bool repeat;          /* Restart= is trying again after a refusal. */

        uint64_t job;  /* the ID of the start job that it serves */
        uint64_t load; /* tells one reload of the manager from another */
        Strv commands; /* a hash of each ExecStartPre= */

        Strv control_dirs; /* where "systemctl set-property" writes, … */
        PlanFile *files;   /* … and what it had written */
        size_t n_files;

        Sandbox sandbox;
        Host host;
        Policy policy;
        Report report; /* Starts with the hook's own findings. */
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

/* "-" is standard input. -ENODATA for an empty file. */
int plan_read(const char *path, Plan *ret);

/* The same for only the fields before the Sandbox, which is much quicker. */
int plan_read_head(const char *path, Plan *ret);
