/* SPDX-License-Identifier: MIT */

/* Reading and writing whole files. */

#pragma once

#include <dirent.h>
#include <stdio.h>
#include <sys/types.h>

#include "text.h"

void closep(int *fd);
void closedirp(DIR **dir);
#define _cleanup_close_ _cleanup_(closep)
#define _cleanup_closedir_ _cleanup_(closedirp)

static inline void fclosep(FILE **file) {
        if (*file)
                (void) fclose(*file);
}

#define FOREACH_DIRENT(entry, dir)                                \
        for (const struct dirent *entry; (entry = readdir(dir));) \
                if (entry->d_name[0] != '.')

/* Reads a regular file (or one in /proc or /sys) of at most 16 MiB, and never waits for a FIFO or device:
 * those read as empty, which is how systemd takes /dev/null. The text is NUL-terminated. */
int read_file(const char *path, Buffer *ret);
int read_fd(int fd, Buffer *ret);

/* A short file from /proc or /sys, without the white space around it. */
int read_attribute(const char *path, char **ret);

int write_all(int fd, const char *data, size_t size);

/* Creates or replaces a file with mode 0644, and its directory if need be. */
int write_file(const char *path, const char *text);

/* The same in one step, so that a reader finds the old file or the new one. */
int replace_file(const char *path, const char *data, size_t size, mode_t mode);

/* Whenever the writer or the machine dies, the file is the old one or the new one. There may be only one
 * writer at a time. */
int replace_file_durably(const char *path, const char *text, mode_t mode);

/* The manager notices new files by a directory's time, which the kernel itself keeps too coarsely. */
int touch_directory(const char *path);

/* Whether a look into a file system of this type may wait for a server, or mount something. */
bool file_system_may_block(const char *type);
