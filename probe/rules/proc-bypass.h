/* SPDX-License-Identifier: MIT */

/* Whom the kernel exempts from ProtectProc=. */

#pragma once

#include "generator/lib/finding/cite.h"

/* Whether the kernel lets these credentials see through ProtectProc=. */
bool protect_proc_is_bypassed(const Sandbox *s, const Credentials *credentials);

/* A WARN for a service that may yet leave these credentials, and otherwise a FAIL. A running one has had its
 * chance. */
void protect_proc_report_bypass(const Sandbox *s, const Credentials *credentials, bool is_running,
                                Report *report);
