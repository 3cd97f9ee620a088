/* SPDX-License-Identifier: MIT */

/* Bypasses: how a service can get round a sandbox whose every directive holds. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/sandbox.h"
#include "probe/evidence/evidence.h"

/* Without evidence, it finds those that the settings alone show. */
void rules_bypass(const Sandbox *sandbox, Evidence *evidence, Report *report);
