/* SPDX-License-Identifier: MIT */

/* Turns the rounds into a report and a drop-in. */

#pragma once

#include "hook/cli/output/result.h"
#include "hook/manager/loaded-unit.h"
#include "search.h"

/* What the rounds do not show by themselves. */
typedef struct Circumstances {
        bool with_restart;
        bool ran; /* The service had a process in the first round. */
        bool saw_start;
        bool refused; /* Its gate refused that start. */

        bool interrupted;         /* The first round was. Without --restart, that is how it ends. */
        const char *why_untraced; /* or NULL */
        const char *blind_to;     /* as from the tracer */
        char *why_trial_ended;    /* NULL unless it ended early */
        uint64_t lost, left_out;  /* events, and denials whose cause found no room */
} Circumstances;

/* A finding about the diagnosis itself. */
void report_remark(Report *report, Status status, Code code, const char *format, ...) _printf_(4, 5);

/* The unit and the Sandbox are the service's own, without the trial's drop-in. */
void conclude(NeedSearch *s, const Circumstances *c, const LoadedUnit *unit, const Sandbox *sandbox,
              Result *result);
