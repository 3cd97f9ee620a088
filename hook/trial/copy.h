/* SPDX-License-Identifier: MIT */
#pragma once

#include "trial.h"

/* These say why they failed. */
int trial_prepare(LoadedCopy *copy, TrialFor purpose, Trial *ret);
int trial_start(Trial *trial);

/* Stops it, and removes all that was made for it. */
void trial_done(Trial *trial);

/* Notes a path that systemd may create as a mount point, as the service sees it. */
void trial_expect_mount_point(Trial *trial, const char *path);
