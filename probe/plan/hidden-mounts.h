/* SPDX-License-Identifier: MIT */

/* What the host has mounted at the paths that a sandbox hides. */

#pragma once

#include "generator/lib/model/mount-rules.h"
#include "host.h"
#include "probe/evidence/mount-table.h"

/* Notes which files the host has on and below each hidden path. systemd unmounts what it hides, so the probe
 * cannot tell that from its own mounts. "known" tells where symlinks lead. */
void host_add_hidden_mounts(const Sandbox *s, const MountRules *list, const MountTable *mounts,
                            const Host *known, Host *host);
