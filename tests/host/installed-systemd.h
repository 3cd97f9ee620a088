/* SPDX-License-Identifier: MIT */

/* Asks the systemd that is installed where a test runs. */

#pragma once

#include <stdio.h>

#include "generator/lib/basic/strv.h"

/* The lines that a shell command prints. */
static inline void read_command(const char *command, Strv *ret) {
        FILE *f = popen(command, "re"); /* NOLINT(cert-env33-c) */
        _cleanup_free_ char *line = NULL;

        for (size_t size = 0; f && getline(&line, &size, f) > 0;) {
                line[strcspn(line, "\n")] = '\0';
                strv_add(ret, line);
        }
        if (f)
                (void) pclose(f);
}

static inline unsigned installed_version(void) {
        _cleanup_(strv_done) Strv lines = { 0 };

        read_command("systemd-analyze --version", &lines);
        return (unsigned) strtoul(startswith(strv_get(&lines, 0), "systemd ") ?: "0", NULL, 10);
}
