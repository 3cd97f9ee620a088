/* SPDX-License-Identifier: MIT */
#pragma once

#include "stand-in.h"

/* These say why they failed. */
int stand_in_prepare(Model *model, StandInFor purpose, StandIn *ret);
int stand_in_start(StandIn *stand_in);

/* Stops it, and removes all that was made for it. */
void stand_in_done(StandIn *stand_in);

/* Notes a path that systemd may create as a mount point, as the service sees it. */
void stand_in_expect_mount_point(StandIn *stand_in, const char *path);
