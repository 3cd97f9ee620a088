/* SPDX-License-Identifier: MIT */
#pragma once

#include "hook/files/subject.h"

/* A systemd-run command, quoted for a POSIX shell, that opens a shell in the unit's sandbox. */
char *run_command_format(const Subject *subject);
