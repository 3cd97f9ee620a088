/* SPDX-License-Identifier: MIT */

/* The parts of the drop-in. */

#pragma once

#include "lines.h"

void write_switches(Writer *w);
void write_paths(Writer *w);
void write_capabilities(Writer *w);
void write_families(Writer *w);
void write_calls(Writer *w);
