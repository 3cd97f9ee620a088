/* SPDX-License-Identifier: MIT */

/* The rules for files, one for each way in which a sandbox denies an act. */

#pragma once

#include "access.h"

/* Each adds nothing unless the error fits it, and the act would have worked without the sandbox. */

/* These two also judge a call that worked. */
void blame_hidden(const Access *a);
void blame_proc(const Access *a);

void blame_read_only(const Access *a);
void blame_no_exec(const Access *a);
void blame_mount_point(const Access *a);

void blame_device(const Access *a);
void blame_file_system(const Access *a);

void blame_permission(const Access *a);

/* For an EVENT_EXEC. */
void blame_privileged_program(const Access *a);

/* Adds the DeviceAllow= that the act needs, if the target is a device and the unit restricts those. */
void grant_device(const Access *a, Denial *denial, const Target *t);
