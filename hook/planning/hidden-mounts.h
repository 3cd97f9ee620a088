/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/model/mount-rules.h"
#include "probe/evidence/mount-table.h"
#include "probe/plan/host.h"

/* Notes which files the host has on and below each hidden path. It needs the host's "paths" first. */
void host_add_hidden_mounts(const Sandbox *s, const RuleList *list, const MountTable *mounts, Host *host);
