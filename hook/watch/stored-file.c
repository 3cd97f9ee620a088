/* SPDX-License-Identifier: MIT */

/* Checks and writes a file's first and last line. */

#include <inttypes.h>

#include "generator/lib/basic/fileio.h"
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

char *stored_file_text(const StoredFormat *format, const char *lines) {
        return xformat(PROGRAM_NAME "-%s=%u\n%s" LAST_LINE, format->name, format->version, lines);
}

int stored_file_write(const char *path, const StoredFormat *format, const char *lines) {
        _cleanup_free_ char *text = stored_file_text(format, lines);

        return replace_file_durably(path, text, 0600);
}
