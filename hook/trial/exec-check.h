/* SPDX-License-Identifier: MIT */
#pragma once

#include "copy.h"

int exec_check_refuse_if_running(const Session *session, const Subject *subject);

/* Runs the real ExecStart= in a stand-in for at most this long, and adds a finding on how it fared. */
int exec_check(LoadedCopy *copy, unsigned seconds, Report *report);
