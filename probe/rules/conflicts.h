/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/finding/cite.h"

/* Settings that make systemd ignore another one. That takes no evidence, so the probe and the forecast of
 * its verdict use the same rules. Each returns the number of FAILs that it added. */

unsigned conflicts_of_memory_limit(const Sandbox *s, Report *report);
unsigned conflicts_of_address_deny(const Sandbox *s, Report *report);
