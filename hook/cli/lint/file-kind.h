/* SPDX-License-Identifier: MIT */

/* The kinds of file that "lint" meets in a folder. */

#pragma once

#include "generator/lib/basic/text.h"

/* What a file in a repository or an image is, going by its name and that of its directory. */
typedef enum FileKind {
        FILE_UNKNOWN,
        FILE_SERVICE, /* also a source of one, such as a.service.in */
        FILE_SOCKET,
        FILE_OTHER_UNIT, /* or a drop-in of one */
        FILE_DROP_IN,    /* in the drop-in directory of services, whether systemd reads it or not */
        FILE_SOCKET_DROP_IN,
        FILE_LOOSE_DROP_IN, /* *.conf anywhere else, or the source of a drop-in */
} FileKind;

FileKind file_kind(const char *dir, const char *name);

/* What the files in a directory are: one of the three kinds of drop-in directory, or else FILE_UNKNOWN. */
FileKind drop_in_dir_kind(const char *dir);

/* Whether a file has a [Service] section. A folder's other *.conf files are some application's. */
bool file_is_for_service(const char *path);
