/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/model/sandbox.h"
#include "probe/evidence/evidence.h"
#include "probe/finding/report.h"

/* Finds the ways out of a sandbox whose every directive holds. Without evidence, it finds those that the
 * settings alone show. */
void doors_run(const Sandbox *sandbox, Evidence *evidence, Report *report);
