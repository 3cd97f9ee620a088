/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/finding/cite.h"
#include "probe/evidence/evidence.h"

/* The FAILs that follow from the way in which systemd merges a unit's mount settings. The evidence is of the
 * host's files, and tells what the service's user may write to. What it cannot tell gives no finding. */
void forecast_mounts(const Sandbox *s, Evidence *host, Report *report);
