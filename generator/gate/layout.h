/* SPDX-License-Identifier: MIT */
#pragma once

/* The names by which the three programs find each other. The Makefile defines LIBEXEC_DIR and VERSION. */

#define PROGRAM_NAME "systemd-sandbox-check"

#define PROBE_PATH LIBEXEC_DIR "/probe"

/* An upgrade takes this file away. */
#define VERSION_PATH LIBEXEC_DIR "/version-" VERSION

#define HOOK_PREFIX PROGRAM_NAME "@"
#define DISCARD_PREFIX "sandbox-check-discard@"
#define FAILURE_PREFIX "sandbox-check-failure@"
#define PLANNER_UNIT PROGRAM_NAME "-plan.service"
#define WATCHER_UNIT PROGRAM_NAME "-plan.path"
#define FORECAST_UNIT PROGRAM_NAME "-forecast.service"

/* Below the manager's runtime directory. A plan's file is named after the hook's instance. */
#define PLAN_DIR_NAME PROGRAM_NAME
#define PREVIOUS_DIR_NAME ".previous"

/* In the generator's output, which the manager removes at each reload: what holds for one load. */
#define LOAD_DIR_NAME "sandbox-check"
#define LOAD_DIR "systemd/generator/" LOAD_DIR_NAME
#define LOAD_FILE_RELOADED "reloaded" /* Exists until the starts that were under way have new plans. */
#define LOAD_FILE_ENFORCED "enforced" /* The units in mode yes, one a line. */

/* The end of the gate's file name. "~" sorts after every other printable ASCII character. */
#define GATE_FILE_NAME "~sandbox-check.conf"

#define STAMP_OPTION "--stamp="
#define REFUSAL_OPTION "--refusal-status="
