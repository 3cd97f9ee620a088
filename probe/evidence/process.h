/* SPDX-License-Identifier: MIT */
#pragma once

#include <sys/stat.h>

#include "calls.h"
#include "generator/model/sandbox.h"

/* The probe's own state, taken before any check changes it. Each number is a negative errno where neither
 * /proc nor a permitted call tells. */
typedef struct Process {
        uid_t uid;
        gid_t gid;
        int no_new_privs;
        int seccomp_mode;
        int umask;
        int capabilities_error;
        uint64_t bounding, ambient, effective;
} Process;

void process_inspect(Process *ret);

bool uid_is_dynamic(uid_t uid);

/* "device:inode", which names one file or namespace across mount namespaces. */
char *identity_from_stat(const struct stat *st);
int identity_of(const char *path, char **ret);

/* 1 if this process is in another namespace of the type ("net") than the manager, 0 if not, or an errno. */
int has_own_namespace(const Plan *plan, const char *type);

/* A short file from /proc or /sys, without the white space around it. */
int read_attribute(const char *path, char **ret);
