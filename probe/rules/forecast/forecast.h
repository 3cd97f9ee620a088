/* SPDX-License-Identifier: MIT */

/* Findings about a sandbox in which no probe has run. */

#pragma once

#include "generator/lib/finding/cite.h"
#include "probe/evidence/evidence.h"

/* What the probe is going to find at the next start, as far as the settings and the host decide that. The
 * evidence is of the host's files, and tells what the service's user may write to. What it cannot tell gives
 * no finding. Without a host, as in lint, it is what the settings alone prove. */
void rules_forecast(const Sandbox *s, Evidence *host, Report *report);

/* For a unit that can have no probe: a WARN for each directive that goes untested. */
void rules_without_probe(const Sandbox *s, Report *report);
