/* SPDX-License-Identifier: MIT */

/* Opens and searches the journal, and reads what it has of a temporary unit. */

#pragma once

#include <systemd/sd-journal.h>

#include "generator/lib/unit/scope.h"

/* This machine's journal, with that of every LogNamespace=. */
int journal_open(sd_journal **ret);

/* The same for this boot alone. Matches that are added narrow that down. */
int journal_open_boot(sd_journal **ret);

/* The next entry is the first of this boot from that time on CLOCK_MONOTONIC. */
int journal_seek_since(sd_journal *j, uint64_t usec);

/* Waits until journald has written all that it was sent, as "journalctl --sync" does. This takes root. */
int journal_sync(void);

/* A field of the current entry, or "" if it lacks that. */
char *entry_field(sd_journal *j, const char *name);

int journal_match(sd_journal *j, const char *name, const char *value);

/* A command that cannot be executed. It shows whether systemd's message about that reaches the journal. */
#define CONTROL_PROGRAM "/dev/null/systemd-sandbox-check"

/* Appends the programs of a unit's commands that systemd says it could not execute. */
void journal_unexecuted_programs(Scope scope, const char *unit, Strv *ret);

/* The last few messages from and about a unit, on one line. */
char *journal_last_lines(Scope scope, const char *unit);
