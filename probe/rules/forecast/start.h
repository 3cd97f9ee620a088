/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/finding/cite.h"
#include "probe/evidence/evidence.h"

/* What the probe is going to find at the next start on this host, as far as the settings decide that. It is
 * all of rules_forecast(), and more. The evidence is as for forecast_mounts(). */
void rules_forecast_start(const Sandbox *s, Evidence *host, Report *report);
