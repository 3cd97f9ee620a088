/* SPDX-License-Identifier: MIT */

/* Checks a unit from inside a temporary copy of its sandbox, as "check" and "enable" do. */

#pragma once

#include "generator/lib/finding/report.h"
#include "hook/files/subject.h"
#include "hook/manager/session.h"

typedef struct CheckOptions {
        bool thorough;
        unsigned exec_check_seconds; /* 0 runs only the probe. */
} CheckOptions;

/* Runs the probe, and on request the application, in a copy of the unit's sandbox. Says why it failed, and
 * may have a report even then. */
int check_unit(const Session *session, const Subject *subject, const CheckOptions *options, Report *report);
