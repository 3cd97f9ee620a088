/* SPDX-License-Identifier: MIT */

/* The entry to the rules that judge a process: the probe itself, or a running service. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/sandbox.h"
#include "probe/plan/host.h"

/* Judges each directive that is on by the evidence, and adds at least one finding about it. */
void rules_run(const Sandbox *sandbox, const Host *host, Evidence *evidence, Report *report);
