/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/cli/options.h"
#include "hook/cli/session.h"
#include "hook/cli/subject.h"
#include "probe/finding/report.h"

/* Runs the probe, and on request the application, in a copy of the unit's sandbox. Says why it failed, and
 * may have a report even then. */
int live_check(const Session *session, const Subject *subject, const Options *options, Report *report);
