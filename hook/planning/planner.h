/* SPDX-License-Identifier: MIT */

/* The one way from a unit to its findings: the Sandbox, the rules for its text and its requirements, the
 * rules for the evidence, and then the waivers. Each verb and the gate differ only in what they put in. */

#pragma once

#include "generator/lib/unit/unread-files.h"
#include "hook/files/subject.h"
#include "hook/manager/loaded-unit.h"
#include "probe/plan/plan.h"
#include "socket-units.h"

typedef enum PlanFor {
        /* These take the unit as the manager has loaded it. */
        PLAN_FOR_START,
        PLAN_FOR_COPY, /* It lacks the unit's commands and its gate, so the text speaks for those. */
        PLAN_FOR_PROCESS,
        /* These take its files. */
        PLAN_FOR_FORECAST, /* Judged as the gate would. */
        PLAN_FOR_LINT,     /* Judged as for a repository, where a template's tags are no mistake. */
} PlanFor;

typedef struct PlanInput {
        PlanFor purpose;

        const LoadedUnit *loaded;
        Evidence *host; /* Of a process that sees what the manager does. NULL for this one. */

        const Subject *subject;
        unsigned version;     /* of systemd, or 0 for the newest that we know */
        const UnitTree *tree; /* where to look for its slices and socket units, or NULL */
        SocketIndex *sockets; /* of that tree */

        const DirIndex *index; /* where to look for files that systemd does not read, or NULL */
} PlanInput;

UnitContext plan_input_context(const PlanInput *in);

/* Adds to the plan's report what the rules make of one source of evidence. */
typedef int (*EvidenceRules)(const PlanInput *in, Plan *plan, void *userdata);

/* All the steps. An error is that of the rules, and leaves no report. */
int judge_unit(const PlanInput *in, EvidenceRules rules, void *userdata, Report *ret);
/* The same without evidence: what the settings alone prove. */
void judge_settings(const PlanInput *in, Report *ret);

/* The steps before the evidence. For the gate and "check" the probe takes the others, inside the sandbox. */
void plan_build(const PlanInput *in, Plan *ret);
