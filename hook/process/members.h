/* SPDX-License-Identifier: MIT */

/* The processes of a unit. */

#pragma once

#include "held-process.h"

typedef struct Pids {
        pid_t *items; /* ascending, as cgroup_list_processes() leaves them and pids_contain() needs */
        size_t n;
} Pids;

void pids_done(Pids *pids);
bool pids_contain(const Pids *pids, pid_t pid);

/* All that are in a cgroup or below it. */
void cgroup_list_processes(const char *cgroup, Pids *ret);

/* Whether a thread of theirs is running, or waits for a processor or a disk. */
bool cgroup_is_busy(const char *cgroup);

/* Appends the children of its first thread. */
void process_list_children(const HeldProcess *p, Pids *ret);

/* Whether it is still systemd's: setting a sandbox up, or waiting to close a PAM session. */
bool process_is_executor(const HeldProcess *p);

/* Whether it is in the session of another, or descends from that through members alone. */
bool process_stems_from(const HeldProcess *p, const HeldProcess *ancestor, const Pids *members);

/* A text that is equal for two processes in the same sandbox. */
char *process_sandbox_signature(const HeldProcess *p);
