/* SPDX-License-Identifier: MIT */

/* The only reader of the directives' D-Bus values. Only hook/manager/ includes this. */

#pragma once

#include "generator/lib/model/sandbox.h"
#include "properties.h"

/* The directive whose value this is, or whose soft limit or Startup*= value. NULL for any other. */
const Directive *directive_of_property(const char *name);

/* A value that does not have the expected form is marked unknown. The gate's binds go to own_binds. */
void setting_read_property(Sandbox *s, const Directive *d, const char *name, const Rows *rows);
