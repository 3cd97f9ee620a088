/* SPDX-License-Identifier: MIT */

/* The drop-in that "enable" writes: its place, its text, and the unit without it. */

#pragma once

#include "generator/lib/basic/layout.h"
#include "generator/lib/policy/opt-in.h"
#include "hook/files/subject.h"

char *drop_in_path(const Subject *subject);

/* The pin is a list of values of X-SandboxCheckRequire=, and may be empty. */
char *drop_in_text(const Subject *subject, Mode mode, const Strv *pin);

bool drop_in_holds(const char *path, const char *text);
int drop_in_write(const char *path, const char *text);

/* Also removes its directory, if that is empty then. */
int drop_in_remove(const char *path);

/* Whether systemd reads this line after the drop-in. */
bool line_follows_drop_in(const Subject *subject, const Line *line);

/* The unit's lines as they would be without it. */
void unit_text_without_drop_in(const UnitTree *tree, const Subject *subject, UnitText *ret);
