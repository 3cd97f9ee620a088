/* SPDX-License-Identifier: MIT */

/* The facts of the host that go into a plan. */

#pragma once

#include "generator/lib/model/sandbox.h"
#include "probe/plan/host.h"

/* Adds what the rules need to compare these settings with: the probe cannot look out. The evidence is of a
 * process that sees what the manager does. */
void host_facts_collect(const Sandbox *s, Evidence *outside, Host *host);
