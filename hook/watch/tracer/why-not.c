/* SPDX-License-Identifier: MIT */

/* Looks at our namespaces and capabilities, at the cgroups' layout and at the kernel's lockdown. */

#include <linux/magic.h>
#include <sys/capability.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "why-not.h"

const char *unified_cgroup_root(void) {
        FOREACH_STRING(root, "/sys/fs/cgroup", "/sys/fs/cgroup/unified") {
                struct statfs fs;

                if (statfs(root, &fs) >= 0 && fs.f_type == CGROUP2_SUPER_MAGIC)
                        return root;
        }
        return NULL;
}

/* In any other, the kernel's numbers and paths would not be ours. The first ones have fixed inodes. */
static bool is_in_first_namespaces(void) {
        static const struct {
                const char *path;
                ino_t inode;
        } first[] = {
                { "/proc/self/ns/user", 0xeffffffd },
                { "/proc/self/ns/pid", 0xeffffffc },
                { "/proc/self/ns/cgroup", 0xeffffffb },
        };

        FOREACH_ELEMENT(namespace, first) {
                struct stat st;

                if (stat(namespace->path, &st) >= 0 && st.st_ino != namespace->inode)
                        return false;
        }
        return true;
}

static bool has_capability(cap_value_t capability) {
        cap_t own = cap_get_proc();
        cap_flag_value_t value = CAP_CLEAR;

        (void) cap_get_flag(own, capability, CAP_EFFECTIVE, &value);
        (void) cap_free(own);
        return value == CAP_SET;
}

static bool is_locked_down(void) {
        _cleanup_free_ char *modes = NULL;

        return read_attribute("/sys/kernel/security/lockdown", &modes) >= 0 &&
                strstr(modes, "[confidentiality]");
}

char *why_not_traceable(void) {
        if (!is_in_first_namespaces())
                return xstrdup("The kernel cannot be watched from inside a container.");
        if (!has_capability(CAP_SYS_ADMIN) && !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
                return xstrdup("Watching the kernel needs root, with CAP_BPF and CAP_PERFMON.");
        if (is_locked_down())
                return xstrdup(
                        "The kernel is locked down for confidentiality, and lets no eBPF program read it.");
        if (!unified_cgroup_root())
                return xstrdup(
                        "This host has only cgroup v1, by which eBPF cannot tell a service's processes.");
        return NULL;
}

char *why_not_loaded(int error) {
        if (error == -EPERM)
                return xstrdup("The kernel does not permit eBPF here: a security module or a seccomp filter "
                               "forbids it.");
        if (error == -ENOSYS)
                return xstrdup("This kernel was built without eBPF.");
        return xformat("This kernel refuses the eBPF programs, which need Linux 6.1 or later: %s. "
                       "With SYSTEMD_LOG_LEVEL=debug, libbpf says more.",
                       strerror(-error));
}
