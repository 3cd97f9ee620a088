/* SPDX-License-Identifier: MIT */

/* Notices that a unit has lost its opt-in. */

#pragma once

#include "generator/lib/unit/scope.h"

/* After a reload: records the gates that are there, and warns of each unit whose opt-in has vanished. */
void record_gates(Scope scope);
