/* SPDX-License-Identifier: MIT */

/* "check --exec-check": whether the application itself comes up in its sandbox. */

#pragma once

#include "trial.h"

int exec_check_refuse_if_running(const Session *session, const Subject *subject);

/* Runs the real ExecStart= in a trial for at most this long, and adds a finding on how it fared. */
int exec_check(LoadedCopy *copy, unsigned seconds, Report *report);
