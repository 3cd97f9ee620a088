/* SPDX-License-Identifier: MIT */

/* Whether a service has a sandbox at all. */

#pragma once

#include "generator/lib/model/sandbox.h"

/* Whether some setting takes away something that the service's user could do. */
bool sandbox_confines(const Sandbox *s);
