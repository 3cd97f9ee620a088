/* SPDX-License-Identifier: MIT */

/* The rule for files that systemd does not read. */

#pragma once

#include "generator/lib/finding/report.h"
#include "generator/lib/model/sandbox.h"
#include "generator/lib/unit/unread-files.h"

/* Warns of each file beside a service that would harden it or opt it in, and that systemd does not read. The
 * text is what systemd does read. Without a sandbox, only our own settings count. */
void rules_unread(const UnreadFiles *files, const UnitText *text, const Sandbox *s, Report *report);
