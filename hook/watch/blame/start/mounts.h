/* SPDX-License-Identifier: MIT */

/* Finds each entry of the mount settings that systemd cannot apply on this host. */

#pragma once

#include "hook/watch/blame/context.h"

void blame_mounts(const Blame *b, uid_t manager_uid, Denials *denials);
