/* SPDX-License-Identifier: MIT */

/* Judges the processes of a running service against its plan. */

#pragma once

#include "hook/manager/loaded-unit.h"
#include "hook/process/members.h"
#include "hook/process/peers.h"
#include "probe/plan/plan.h"

typedef struct Service {
        const LoadedUnit *unit;
        const char *cgroup;
        const HeldProcess *main;
        const Pids *members;
        const HeldProcess *manager;
        Peers *peers;
        bool read_filters;
} Service;

/* Runs the rules once for each distinct sandbox among a service's processes, and adds to the plan's report.
 * -EAGAIN if the main process exited meanwhile. Says why it failed otherwise. */
int judge_service(const Service *service, Plan *plan);

/* Whether any setting that applies to its command confines it. */
bool service_has_sandbox(const Service *service, const Plan *plan);
