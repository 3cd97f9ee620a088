/* SPDX-License-Identifier: MIT */

/* Reads and runs the seccomp filters of another process. */

#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>

#include "held-process.h"

/* The seccomp filters of a process, oldest first. */
typedef struct Filters {
        struct sock_fprog *programs;
        size_t n;
} Filters;

/* Whether the kernel would show filters to this process. Says why not. */
int filters_check_privileges(void);

/* Stops the process for a moment. -ETIMEDOUT if it does not stop, -ESRCH if it has exited. */
int filters_read(const HeldProcess *process, Filters *ret);
void filters_done(Filters *filters);

/* What the kernel would do with a call: a SECCOMP_RET_* value. */
uint32_t filters_run(const Filters *filters, const struct seccomp_data *call);
