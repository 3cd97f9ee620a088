/* SPDX-License-Identifier: MIT */

/* What the loaded SELinux policy says about SELinuxContext=. */

#pragma once

#include "probe/plan/host.h"

/* Adds what the loaded policy makes of a context. Nothing is added if there is no policy, or if it has no
 * such context. */
void selinux_add_facts(const char *context, Host *host);
