/* SPDX-License-Identifier: MIT */

/* The findings about a setting that another one defeats, which both the probe and the forecast give. */

#pragma once

#include "check.h"

/* These take no evidence. Each returns the number of FAILs that it added. */
unsigned conflicts_of_memory_limit(const Sandbox *s, Report *report);
unsigned conflicts_of_address_deny(const Sandbox *s, Report *report);

/* What AmbientCapabilities= asks for, on a kernel with this many capabilities. */
uint64_t ambient_capabilities_wanted(const Sandbox *s, uint64_t bounding_set, size_t n_known);

/* The probe sees the rest in the sandbox, and the forecast works them out from the settings. A state is what
 * the path is instead of what the directive asks for, such as "writable". */
void fail_ambient_outside_bounding_set(Check *c, const char *names);
void fail_hidden_null(Check *c);
void fail_second_bind(Check *c, const Entry *bind);
void fail_bind_wins(Check *c, const char *path, const char *state);

/* For a mount that NoExecPaths= passes over. */
void fail_stays_executable(Check *c, const char *path);
char *advise_on_executable_mount(const Sandbox *s, const char *path);

/* For an entry that sandbox_locate() drops. The state is NULL if that is not known to do harm. */
void report_dropped_entry(Check *c, const Entry *entry, const char *state);
