/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/sandbox.h"
#include "probe/evidence/evidence.h"

/* Finds the ways out of a sandbox whose every directive holds. Without evidence, it finds those that the
 * settings alone show. */
void rules_bypass(const Sandbox *sandbox, Evidence *evidence, Report *report);
