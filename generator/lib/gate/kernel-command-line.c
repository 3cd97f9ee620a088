/* SPDX-License-Identifier: MIT */

/* Reads the kernel's arguments, and in a container those of PID 1. */

#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/basic/path.h"
#include "kernel-command-line.h"

static void add_kernel_arguments(const char *root, Strv *words) {
        _cleanup_free_ char *path = path_join(root, "/proc/cmdline");
        _cleanup_(buffer_done) Buffer line = { 0 };

        if (read_file(path, &line) >= 0)
                (void) strv_split_words(words, line.text);
}

static void add_container_arguments(const char *root, Strv *words) {
        _cleanup_free_ char *mark = path_join(root, "/run/systemd/container"),
                            *path = path_join(root, "/proc/1/cmdline");
        _cleanup_(buffer_done) Buffer line = { 0 };

        if (access(mark, F_OK) < 0 || read_file(path, &line) < 0)
                return;

        for (const char *p = line.text; p < line.text + line.length; p += strlen(p) + 1)
                strv_add(words, p);
}

Mode kernel_command_line_mode(const char *root) {
        _cleanup_(strv_done) Strv words = { 0 };
        Mode mode = MODE_YES;

        add_kernel_arguments(root, &words);
        add_container_arguments(root, &words);

        STRV_FOREACH(word, &words) {
                const char *value = startswith(*word, "systemd.sandbox_check=") ?:
                        startswith(*word, "systemd.sandbox-check=");
                if (!value)
                        continue;

                int r = mode_from_string(value);
                if (r < 0)
                        log_warning("Ignoring %s on the kernel command line: use 0, 1 or warn.", *word);
                else
                        mode = (Mode) r;
        }
        return mode;
}
