/* SPDX-License-Identifier: MIT */
#pragma once

#include "options.h"
#include "probe/report.h"
#include "session.h"
#include "subject.h"

/* Runs the probe, and on request the application, in a copy of the unit's sandbox. Says why it failed, and
 * may have a report even then. */
int live_check(const Session *session, const Subject *subject, const Options *options, Report *report);
