/* SPDX-License-Identifier: MIT */

/* Reads a unit file that a template engine or a build has yet to fill in. */

#pragma once

#include "generator/lib/unit/unit-file.h"

/* As unit_text_parse(), but the lines are those of the rendered file, with tags for what is not known yet.
 * In a file with a source_suffix(), a build's variables such as @NAME@ are tags too. In any other they are
 * mistakes. */
void unit_text_parse_template(UnitText *text, const char *path, const char *data, size_t size);

/* Reads a unit's files again in that way, if any of them is a template. */
void unit_text_reread_templates(UnitText *text);
