/* SPDX-License-Identifier: MIT */

/* The systemd-run command that "check --dry-run" prints. */

#pragma once

#include "hook/files/subject.h"

/* A systemd-run command, quoted for a POSIX shell, that opens a shell in the unit's sandbox. */
char *run_command_format(const Subject *subject);
