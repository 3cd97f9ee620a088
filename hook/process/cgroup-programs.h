/* SPDX-License-Identifier: MIT */
#pragma once

#include "probe/evidence/evidence.h"

/* What the BPF programs in effect for a cgroup (a path in the unified hierarchy) would say. Each returns 0,
 * -EPERM for a refusal, or -EUNSEEN. No device is opened, and no packet is sent. */

int cgroup_programs_device(const char *cgroup, const FileInfo *device, int mode);
int cgroup_programs_send(const char *cgroup, const char *address);

/* A program that is there cannot be tried, so this tells only that there is none. */
int cgroup_programs_bind(const char *cgroup, unsigned family);
