/* SPDX-License-Identifier: MIT */

/* Fills a profile from the host. It changes nothing, and the service does not notice. */

#pragma once

#include "profile.h"

/* What those of a cgroup run and have open. This comes after the usage. */
void profile_add_processes(Profile *p, const char *cgroup);

/* The other programs and the packages, and after those what its configuration says. */
void profile_add_files(Profile *p);
void profile_add_configuration(Profile *p);
