/* SPDX-License-Identifier: MIT */

/* Checks a file's first and last line, and replaces a file by way of the disk. */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "stored-file.h"

#define LAST_LINE "end\n"

int stored_file_read(const char *path, const StoredFormat *format, StoredLineReader read, void *userdata,
                     char **ret_why) {
        _cleanup_free_ char *magic = xformat(PROGRAM_NAME "-%s=", format->name);
        _cleanup_(buffer_done) Buffer data = { 0 };
        uint64_t version = 0;
        unsigned number = 1;

        int r = read_file(path, &data);
        if (r == -ENOENT)
                return 0;
        if (r < 0) {
                *ret_why = xformat("%s cannot be read: %s.", path, strerror(-r));
                return r;
        }

        char *rest = data.text;
        (void) parse_u64(startswith(strsep(&rest, "\n"), magic) ?: "", 10, &version);
        if (version > format->version) {
                *ret_why = xformat("%s has format version %" PRIu64 ", and needs a newer " PROGRAM_NAME
                                   ": this one reads version %u.",
                                   path, version, format->version);
                return -EPROTONOSUPPORT;
        }

        while (version > 0 && rest) {
                number++;
                if (streq(rest, LAST_LINE) && strchr(rest, '\0') == data.text + data.length)
                        return 0;

                char *value = strsep(&rest, "\n");
                const char *key = strsep(&value, "=");
                if (!value || !read(key, value, userdata))
                        break;
        }

        *ret_why = xformat("%s is damaged at line %u.", path, number);
        return -EBADMSG;
}

static int write_through(const char *path, const char *text) {
        _cleanup_close_ int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

        int r = fd < 0 ? negative_errno() : write_all(fd, text, strlen(text));
        return r < 0 ? r : RET_NERRNO(fsync(fd));
}

int stored_file_write(const char *path, const StoredFormat *format, const char *lines) {
        /* The name is always the same, so that what a kill leaves behind does not pile up. */
        _cleanup_free_ char *temporary = xformat("%s~", path), *dir = xstrdup(path),
                            *text = xformat(PROGRAM_NAME "-%s=%u\n%s" LAST_LINE, format->name,
                                            format->version, lines);

        (void) unlink(temporary);
        int r = write_through(temporary, text);
        if (r >= 0)
                r = RET_NERRNO(rename(temporary, path));
        if (r < 0) {
                (void) unlink(temporary);
                return r;
        }

        (void) path_to_parent(dir);
        _cleanup_close_ int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        return fd < 0 ? negative_errno() : RET_NERRNO(fsync(fd));
}
