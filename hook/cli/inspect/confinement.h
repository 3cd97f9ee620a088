/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/model/sandbox.h"

/* Whether a service has a sandbox at all: a setting that takes away something that its user could do. */
bool sandbox_confines(const Sandbox *s);
