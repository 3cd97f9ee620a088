/* SPDX-License-Identifier: MIT */
#pragma once

#include <systemd/sd-journal.h>

#include "generator/unit/scope.h"

/* A field of the current entry, or "" if it lacks that. */
char *entry_field(sd_journal *j, const char *name);
bool entry_field_is(sd_journal *j, const char *name, const char *value);

int journal_match(sd_journal *j, const char *name, const char *value);

/* The last few messages from and about a unit, on one line. */
char *journal_last_lines(Scope scope, const char *unit);
