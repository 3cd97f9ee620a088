/* SPDX-License-Identifier: MIT */
#pragma once

#include "cite.h"
#include "probe/evidence/evidence.h"

/* What the probe is going to find at the next start on this host, as far as the settings decide that. It is
 * all of rules_foresee(), and more. The evidence is as for foresee_mounts(). */
void rules_foresee_start(const Sandbox *s, Evidence *host, Report *report);
