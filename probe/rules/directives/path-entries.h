/* SPDX-License-Identifier: MIT */

/* What the rules about paths share. */

#pragma once

#include "probe/rules/check.h"

/* One path that a directive covers. */
typedef struct Covered {
        const char *path;     /* as seen from inside */
        bool optional;        /* systemd skips it if it is absent */
        const Entry *dropped; /* if systemd drops it, for want of a "+" under RootDirectory= */
        bool listed;          /* The unit names it, as opposed to a Protect*= setting implying it. */
        Place place;
} Covered;

typedef enum Outcome {
        OUTCOME_NOTHING, /* absent, or a finding was added */
        OUTCOME_HOLDS,
        OUTCOME_HOLDS_ANYWAY, /* It would without the directive too, so it is no evidence. */
} Outcome;

typedef Outcome (*EntryTest)(Check *c, const Covered *entry);

/* The paths for which a test held. */
typedef struct Tally {
        Strv held;
        Strv held_anyway;
} Tally;

void tally_done(Tally *tally);

/* Test the entries of the directive's path list, or the paths of one kind that its value stands for. */
void test_listed_paths(Check *c, EntryTest test, Tally *tally);
void test_implied_paths(Check *c, RuleKind kind, EntryTest test, Tally *tally);

/* Adds "/a and /b are STATE" as a PASS, or as an INFO if it is no evidence. */
void tally_report(Check *c, const Tally *tally, const char *state);

/* The same for a state that the mounts below must share, with a WARN if those could not be seen. */
void tally_report_subtrees(Check *c, const Tally *tally, const char *state);

/* The FAIL for an entry that is in this state instead, with the likely cause. */
Outcome entry_fail(Check *c, const Covered *entry, const char *state);

/* If the directive's restriction can be bypassed through a bind of the same files elsewhere, adds a WARN. */
void warn_of_second_paths(Check *c, RuleKind kind, bool (*is_open)(const Check *c, const Place *place));

Outcome test_read_only(Check *c, const Covered *entry);
Outcome test_inaccessible(Check *c, const Covered *entry);

/* For an entry that is not there, adds a WARN if it may still appear, unrestricted. */
void warn_if_absent(Check *c, const Covered *entry);

/* Whether the entry is there and its mount flags are known. If not, it has said so. */
bool entry_has_flags(Check *c, const Covered *entry);

/* For a running process: fails for a late mount below a restricted path, in a state such as "writable". */
void report_late_mount(Check *c, const Mount *m, const char *state);

/* For a running process: fails if what is mounted on this place has since been removed from the host. */
bool source_is_gone(Check *c, const char *path, const Place *place);

/* Fails if a path that the unit grants is inaccessible. */
bool grant_is_taken_away(Check *c, const char *path, const Place *place);
