/* SPDX-License-Identifier: MIT */

/* Tries a call against the unit's filter without running it. */

#pragma once

#include "probe/evidence/calls.h"

/* A seccomp filter of our own that stops calls marked by dry_run_call(), with SECCOMP_RET_TRACE. Without a
 * tracer the kernel skips such a call and returns ENOSYS, but an errno or kill from the unit's filter takes
 * precedence. So ENOSYS means "not filtered", and the call never ran. Unmarked calls pass, so the probe can
 * install it on itself where it may not fork. It sets no_new_privs. */
int dry_run_filter_install(void);

/* Only after dry_run_filter_install(). Returns a negative errno, or what a filter made the call return. */
int dry_run_call(int number);

typedef enum ChildEnd {
        CHILD_EXITED,
        CHILD_KILLED_BY_FILTER,
        CHILD_CRASHED,
} ChildEnd;

/* Runs a function that may be killed, in a child that cannot dump core and whose name explains the audit
 * record. What it writes to the data is kept. Returns a ChildEnd or a negative errno. */
int run_in_child(const Sandbox *s, void (*function)(void *data), void *data, size_t size);
