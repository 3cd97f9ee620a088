/* SPDX-License-Identifier: MIT */

/* Finds the manager and the service that the command line means. */

#pragma once

#include "hook/cli/options.h"
#include "hook/manager/loaded-unit.h"
#include "hook/manager/session.h"

/* These say why they failed. The first gives the name with its suffix, and the second resolves an alias. */
int target_open_session(const Options *options, Session *ret, char **ret_name);
int target_find_service(const Session *session, const char *name, char **ret_id);

bool target_waits_for_reload(const Session *session, const LoadedUnit *unit);

/* One that has a line of the sandbox and was written after this time on CLOCK_REALTIME, or NULL. */
const char *target_file_newer_than(const Sandbox *s, uint64_t usec);
