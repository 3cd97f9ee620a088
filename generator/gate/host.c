/* SPDX-License-Identifier: MIT */

#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generator/basic/fileio.h"
#include "host.h"

unsigned host_systemd_version(void) {
        static unsigned version;
        char line[64] = "";

        if (version > 0)
                return version;

        FILE *f = popen("systemctl --version", "re"); /* NOLINT(cert-env33-c): a fixed command */
        if (!f)
                return 0;

        if (fgets(line, sizeof(line), f))
                version = (unsigned) strtoul(startswith(line, "systemd ") ?: "", NULL, 10);
        (void) pclose(f);
        return version;
}

bool host_implies_private_users(void) {
        return host_systemd_version() >= 254;
}

bool host_allows_namespaces(int flags) {
        int status;

        pid_t child = fork();
        if (child == 0)
                _exit(unshare(flags) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
        return child < 0 || waitpid(child, &status, 0) < 0 || status == 0;
}

static bool file_mentions(const char *path, const char *word) {
        _cleanup_(buffer_done) Buffer content = { 0 };

        return read_file(path, &content) >= 0 && strstr(content.text, word);
}

bool host_restricts_file_systems(void) {
        return file_mentions("/sys/kernel/security/lsm", "bpf") && file_mentions("/proc/1/maps", "/libbpf.");
}
