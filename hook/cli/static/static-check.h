/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/cli/subject.h"
#include "probe/finding/report.h"

/* The findings that need neither a manager nor a sandbox, with the unit's waivers applied. */
void static_check_service(const Subject *subject, Report *report);

/* Whether the unit asks for isolation, and not just for a user or a limit. */
bool subject_declares_sandbox(const Subject *subject);
