/* SPDX-License-Identifier: MIT */

/* The bytes of a unit's files at one moment. The manager cannot say which text it has loaded. */

#pragma once

#include "unit-file.h"

typedef struct CopiedFile {
        char *path;
        int error; /* why it could not be read, or 0 */
        Buffer data;
} CopiedFile;

typedef struct TextCopy {
        CopiedFile *files;
        size_t n_files;
} TextCopy;

#define FOREACH_COPIED_FILE(file, copy) FOREACH_ARRAY(file, (copy)->files, (copy)->n_files)

void text_copy_done(TextCopy *copy);

/* Leaves out what the manager or a generator writes, which is always as it was loaded. */
void text_copy_add(TextCopy *copy, const char *path);

/* The main file, or the drop-in of the same file name: the manager may know it under another path. */
const CopiedFile *text_copy_find(const TextCopy *copy, const char *path);
bool copied_file_equal(const CopiedFile *a, const CopiedFile *b);
bool text_copy_equal(const TextCopy *a, const TextCopy *b);

/* Appends a file's lines to a text, as those of this path. */
void copied_file_parse(const CopiedFile *file, const char *path, UnitText *text);

/* On disk, each file is its path, its size or errno, and its bytes. A NUL ends each of the first two. */
void text_copy_format(const TextCopy *copy, Buffer *ret);
int text_copy_read(const char *path, TextCopy *ret);
