/* SPDX-License-Identifier: MIT */

/* The files that outlast a boot: lines of KEY=VALUE between a version and an end, for root alone. */

#pragma once

#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/text.h"

/* A file's name is that of its service, and a suffix. */
#define STORE_DIR "/var/lib/" PROGRAM_NAME

typedef struct StoredFormat {
        const char *name;
        unsigned version;
} StoredFormat;

/* False for a line that makes no sense. */
typedef bool (*StoredLineReader)(const char *key, const char *value, void *userdata);

/* A missing file has no lines. On failure the sentence names the file and says what is wrong with it, such
 * as damage or a newer version. Such a file must not be written. */
int stored_file_read(const char *path, const StoredFormat *format, StoredLineReader read, void *userdata,
                     char **ret_why);

/* The whole text of a file with these lines. The second writes it, as replace_file_durably() does. */
char *stored_file_text(const StoredFormat *format, const char *lines);
int stored_file_write(const char *path, const StoredFormat *format, const char *lines);
