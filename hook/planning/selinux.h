/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/basic/table.h"

/* Adds what the loaded policy makes of a context. Nothing is added if there is no policy, or if it has no
 * such context. */
void selinux_add_facts(const char *context, Table *host);
