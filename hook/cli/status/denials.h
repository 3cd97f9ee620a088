/* SPDX-License-Identifier: MIT */

/* What "status" says about the denials that a service's watcher has seen. */

#pragma once

#include "generator/lib/policy/policy.h"
#include "hook/cli/output/result.h"
#include "hook/watcher/watchers.h"

/* The watcher's files are below the root, which is "" for the running system. */
void denials_find(const char *root, const WatcherUnit *watcher, const Policy *policy, Result *result);
