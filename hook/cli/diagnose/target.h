/* SPDX-License-Identifier: MIT */

/* Finds the manager and the service that the command line means. */

#pragma once

#include "hook/cli/options.h"
#include "hook/manager/session.h"

/* These say why they failed. The first gives the name with its suffix, and the second resolves an alias. */
int target_open_session(const Options *options, Session *ret, char **ret_name);
int target_find_service(const Session *session, const char *name, char **ret_id);
