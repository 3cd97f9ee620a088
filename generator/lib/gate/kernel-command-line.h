/* SPDX-License-Identifier: MIT */

/* The switch that softens or turns off all gates for one boot. */

#pragma once

#include "generator/lib/policy/opt-in.h"

/* The strictest mode that systemd.sandbox_check= on the kernel command line leaves. In a container, the
 * arguments of PID 1 have the last word. */
Mode kernel_command_line_mode(const char *root);
