/* SPDX-License-Identifier: MIT */
#pragma once

#include "cite.h"

/* What the settings alone prove. The live rules reach the same verdicts through the functions below. */
void rules_foresee(const Sandbox *s, Report *report);

/* For a unit that can have no probe: a line for each directive that goes untested. */
void rules_without_probe(const Sandbox *s, Report *report);

/* Whether the kernel lets these credentials see through ProtectProc=. */
bool proc_is_bypassed(const Sandbox *s, const Credentials *credentials);
void report_proc_bypass(const Sandbox *s, const Credentials *credentials, Report *report);

/* For an entry that sandbox_locate() drops. The state is what the path is in for want of it, or NULL if that
 * is not known to do harm. */
void report_dropped_entry(const Sandbox *s, const Directive *d, const Entry *entry, const char *state,
                          Report *report);
