/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/basic/map.h"
#include "generator/lib/finding/cite.h"

/* What the settings alone prove, given the paths of those entries with "-" that are known to be there. */
void forecast_settings(const Sandbox *s, const Map *present, Report *report);

/* The finding and the fix for a mount that NoExecPaths= passes over. */
#define STAYS_EXECUTABLE_FORMAT \
        "%s is both writable and executable: systemd skips it for having a mount of its own"
char *advise_on_executable_mount(const Sandbox *s, const char *path);

/* For an entry that sandbox_locate() drops. The state is what the path is in for want of it, or NULL if that
 * is not known to do harm. */
void report_dropped_entry(const Sandbox *s, const Directive *d, const Entry *entry, const char *state,
                          Report *report);
