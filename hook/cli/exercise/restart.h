/* SPDX-License-Identifier: MIT */

/* A round that begins with a restart. */

#pragma once

#include "exercise.h"
#include "hook/trial/live-trial.h"

/* Otherwise as exercise_as_it_runs(). */
int exercise_after_restart(Exercise *e, const LiveTrial *trial, bool is_first);
