/* SPDX-License-Identifier: MIT */

/* What the kernel has logged of kills and of limits that were hit, for any process on the host. */

#pragma once

#include "hook/watch/event.h"

/* Its event has a time, and of the actor at most the name, the PID and the user. */
typedef struct KernelRecord {
        Event event;   /* EVENT_KILLED_CALL, EVENT_OOM_KILL, or a fork that failed */
        bool in_login; /* The process had a login UID, which no service has without PAM. */
} KernelRecord;

typedef struct KernelLog {
        const char *cgroup; /* Only a filter's kill, whose record names none, may be of another. */
        KernelRecord *records;
        size_t n;
} KernelLog;

#define FOREACH_KERNEL_RECORD(record, log) FOREACH_ARRAY(record, (log)->records, (log)->n)

/* Takes a message of the kernel's, one of the audit's as journald gives it, or a line of auditd's file. */
void kernel_log_add(KernelLog *log, const char *line, uint64_t usec);

int kernel_log_read(KernelLog *log, uint64_t since_usec);
void kernel_log_done(KernelLog *log);
