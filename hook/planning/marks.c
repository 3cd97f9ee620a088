/* SPDX-License-Identifier: MIT */

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/basic/fileio.h"
#include "generator/basic/path.h"
#include "generator/gate/layout.h"
#include "marks.h"

Marks marks_open(Scope scope) {
        _cleanup_free_ char *runtime = scope_runtime_dir(scope), *path = path_join(runtime, LOAD_DIR);

        return (Marks){ .scope = scope, .fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) };
}

void marks_close(Marks *marks) {
        closep(&marks->fd);
}

bool marks_expired(const Marks *marks) {
        struct stat st;

        if (marks->fd >= 0)
                return fstat(marks->fd, &st) < 0 || st.st_nlink == 0;

        /* They were opened in the middle of a reload. */
        _cleanup_(marks_close) Marks now = marks_open(marks->scope);
        return now.fd >= 0;
}

bool marks_have(const Marks *marks, const char *name) {
        return faccessat(marks->fd, name, F_OK, 0) >= 0;
}

void marks_remove(const Marks *marks, const char *name) {
        (void) unlinkat(marks->fd, name, 0);
}

static bool add_to_round(const Marks *marks, const char *name) {
        _cleanup_close_ int fd =
                openat(marks->fd, LOAD_FILE_ROUND, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);

        return fd >= 0 && dprintf(fd, "%s\n", name) > 0;
}

void marks_set(const Marks *marks, const char *name, Lifetime lifetime) {
        marks_remove(marks, name);

        if (lifetime == LIFETIME_START || (lifetime == LIFETIME_ROUND && !add_to_round(marks, name)))
                return;

        /* A missing mark costs only time. */
        _unused_ int r = symlinkat(VERSION_PATH, marks->fd, name);
}

void marks_end_round(const Marks *marks) {
        _cleanup_close_ int fd = openat(marks->fd, LOAD_FILE_ROUND, O_RDONLY | O_CLOEXEC);
        _cleanup_(buffer_done) Buffer list = { 0 };
        _cleanup_(strv_done) Strv names = { 0 };

        if (fd < 0 || read_fd(fd, &list) < 0)
                return;

        strv_split(&names, list.text, "\n");
        STRV_FOREACH(name, &names)
                marks_remove(marks, *name);
        marks_remove(marks, LOAD_FILE_ROUND);
}
