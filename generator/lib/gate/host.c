/* SPDX-License-Identifier: MIT */

/* Finds these out from systemctl, from a child that tries unshare(), and from /proc and /sys. */

#include <linux/magic.h>
#include <linux/major.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"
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

const char *host_file_system_of_probe(void) {
        struct statfs st;

        if (statfs(PROBE_PATH, &st) < 0)
                return NULL;
        return st.f_type == EXT4_SUPER_MAGIC              ? "ext4" :
                st.f_type == XFS_SUPER_MAGIC              ? "xfs" :
                (uint32_t) st.f_type == BTRFS_SUPER_MAGIC ? "btrfs" :
                                                            NULL;
}

/* The manager can serve no automount while it waits for its generators, and a file server may be gone. */
static bool may_block(const char *path) {
        FILE *mounts = setmntent("/proc/self/mounts", "re");
        bool remote = false;

        if (!mounts)
                return true;

        for (const struct mntent *m; !remote && (m = getmntent(mounts));)
                remote = !streq(m->mnt_dir, "/") && path_below(path, m->mnt_dir) &&
                        file_system_may_block(m->mnt_type);
        endmntent(mounts);
        return remote;
}

unsigned host_file_type(const char *path) {
        struct stat st;

        if (path[0] != '/')
                return 0;

        /* From 253 on, the system's generators have a /tmp of their own. */
        _cleanup_free_ char *simple = path_simplify(path), *of_manager = path_join("/proc/1/root", simple);
        if (may_block(simple) ||
            (stat(simple, &st) < 0 && (!path_below(simple, "/tmp") || stat(of_manager, &st) < 0)))
                return 0;

        return S_ISCHR(st.st_mode) && major(st.st_rdev) == MEM_MAJOR ? S_IFREG : st.st_mode & S_IFMT;
}
