/* SPDX-License-Identifier: MIT */

/* What the BPF programs in effect for a cgroup would allow. */

#pragma once

#include "probe/evidence/evidence.h"

/* A cgroup is a path in the unified hierarchy. Each of these returns 0, -EPERM for a refusal, or -EUNSEEN.
 * No device is opened, and no packet is sent. */

int cgroup_programs_device(const char *cgroup, const FileInfo *device, int mode);
int cgroup_programs_send(const char *cgroup, const char *address);

/* A program that is there cannot be tried, so this tells only that there is none. */
int cgroup_programs_bind(const char *cgroup, unsigned family);
