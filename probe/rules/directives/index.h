/* SPDX-License-Identifier: MIT */

/* Declares the functions of index.def, and what the files here share with each other. */

#pragma once

#include "probe/rules/check.h"

#define RULE(member, function) void function(Check *c);
#include "index.def"
#undef RULE

/* Findings that no single directive stands for. */
void check_own_directories(Run *run);
void warn_if_mounts_can_be_undone(Run *run);
void warn_of_kept_groups(Run *run);

/* Parts of several directives. Each adds a finding only if its part does not hold, or cannot be verified. */
void expect_privileged_call_denied(Check *c, const char *call, const char *what);
void expect_capability_dropped(Check *c, unsigned capability);
bool expect_own_namespace(Check *c, const char *type);

/* The directive's attribute in the service's cgroup. NULL, and a finding, if it cannot be read. */
char *read_cgroup_subject(Check *c);
