/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/finding/report.h"
#include "hook/files/subject.h"
#include "hook/manager/session.h"

typedef struct CopyOptions {
        bool thorough;
        unsigned exec_check_seconds; /* 0 runs only the probe. */
} CopyOptions;

/* Runs the probe, and on request the application, in a copy of the unit's sandbox. Says why it failed, and
 * may have a report even then. */
int check_copy(const Session *session, const Subject *subject, const CopyOptions *options, Report *report);
