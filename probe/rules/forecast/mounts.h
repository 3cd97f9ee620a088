/* SPDX-License-Identifier: MIT */

/* The part of the forecast that is about mounts. */

#pragma once

#include "probe/rules/check.h"

/* The FAILs that follow from the way in which systemd merges a unit's mount settings. The host is as for
 * rules_forecast(). */
void forecast_mounts(Run *run, Evidence *host);
