/* SPDX-License-Identifier: MIT */

/* Reads /proc for one process, safe from the reuse of its PID. */

#pragma once

#include <sys/types.h>

#include "generator/lib/basic/strv.h"
#include "probe/evidence/evidence.h"

/* Another process, held so that its PID cannot come to name a different one. Nothing here is noticed by it.
 * Files that need its memory (cmdline, environ, maps) are never read: it may hold that lock for ever. */
typedef struct HeldProcess {
        pid_t pid;
        int pidfd;
        int dir_fd;   /* in /proc */
        char *status; /* as it was when the process was taken hold of, like the rest */
        char *name;
        pid_t parent, session;
        uint64_t start_usec; /* CLOCK_BOOTTIME */
        bool only_forked;    /* It has not called execve(). */
} HeldProcess;

/* -ESRCH if it has exited. */
int held_process_open(pid_t pid, HeldProcess *ret);
void held_process_done(HeldProcess *p);

/* An exiting process loses its root and namespaces before it is gone, and is not intact from then on. */
bool held_process_is_intact(const HeldProcess *p);

/* A file in its /proc directory, without white space around it, or a link there. */
int held_process_read(const HeldProcess *p, const char *name, char **ret);
int held_process_read_link(const HeldProcess *p, const char *name, char **ret);

/* The inode is 0 if it cannot be told. */
FileId held_process_namespace(const HeldProcess *p, const char *type);
FileId held_process_root(const HeldProcess *p);

/* Appends the words of a line of the status file, such as "Uid". */
void held_process_status_words(const HeldProcess *p, const char *label, Strv *ret);

/* The word at this index as a number, or UINT64_MAX. */
uint64_t held_process_status_number(const HeldProcess *p, const char *label, size_t index);

/* Its PID in its own namespace. */
uint64_t held_process_inner_pid(const HeldProcess *p);

/* Its path in the unified hierarchy, or else in systemd's legacy one. "" if it cannot be read. */
char *held_process_cgroup(const HeldProcess *p);

/* Like stat(), for an O_PATH descriptor or a link in /proc, but from what the kernel has cached. */
struct statx;
int stat_cached(int dir_fd, const char *name, struct statx *ret);
FileInfo file_info_from_statx(const struct statx *st);

int read_text_at(int dir_fd, const char *name, char **ret);
int read_link_at(int dir_fd, const char *name, char **ret);
