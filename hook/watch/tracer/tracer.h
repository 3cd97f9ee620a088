/* SPDX-License-Identifier: MIT */

/* The events of one cgroup, from eBPF programs in the kernel. */

#pragma once

#include "hook/watch/event.h"

/* It leaves out the probe, and what systemd does in a process before that executes the service's command. */
typedef struct Tracer Tracer;

/* It sees nothing until it is given a cgroup. On failure the sentence says why this kernel, this user or
 * this build cannot watch. */
int tracer_open(Tracer **ret, char **ret_why);
void tracer_close(Tracer **tracer);

/* A path such as /system.slice/nginx.service, and all below it. It need not exist yet, and is followed when
 * it is removed and made again. The tracer forgets what it has seen, so that each use is new again. */
int tracer_watch(Tracer *tracer, const char *cgroup);

/* Readable when there are events. */
int tracer_fd(const Tracer *tracer);

/* Hands over the events that are there, without waiting. */
int tracer_read(Tracer *tracer, EventHandler handler, void *userdata);

/* The same, and then the repeats that the kernel has only counted so far. */
int tracer_flush(Tracer *tracer, EventHandler handler, void *userdata);

/* How many events have found no room since tracer_watch(). Uses are the first to give way, and have their
 * own count. One that was lost is new again the next time. */
uint64_t tracer_lost(const Tracer *tracer);
uint64_t tracer_lost_uses(const Tracer *tracer);

/* What this kernel does not let it see, as a list such as "dropped packets", or NULL. */
const char *tracer_blind_to(const Tracer *tracer);
