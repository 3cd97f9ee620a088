/* SPDX-License-Identifier: MIT */
#pragma once

/* The names by which the three programs find each other. The Makefile defines LIBEXEC_DIR. */

#define PROGRAM_NAME "systemd-sandbox-check"

#define PROBE_PATH LIBEXEC_DIR "/probe"
#define HOOK_PREFIX PROGRAM_NAME "@"
#define DISCARD_PREFIX "sandbox-check-discard@"

/* Below the manager's runtime directory. A plan's file is named after the hook's instance. */
#define PLAN_DIR_NAME PROGRAM_NAME

/* The end of the gate's file name. "~" sorts after every other printable ASCII character. */
#define GATE_FILE_NAME "~sandbox-check.conf"

#define STAMP_OPTION "--stamp="
#define REFUSAL_OPTION "--refusal-status="
