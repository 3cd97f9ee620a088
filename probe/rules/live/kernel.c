/* SPDX-License-Identifier: MIT */

/* The kernel's own interfaces: ProtectKernel*=, ProtectControlGroups= and /proc. */

#include <fcntl.h>
#include <linux/capability.h>

#include "checks.h"
#include "generator/basic/fileio.h"
#include "path-entries.h"

void check_protect_kernel_tunables(Check *c) {
        _cleanup_(tally_done) Tally masked = { 0 };

        test_implied_paths(c, RULE_INACCESSIBLE, test_inaccessible, &masked);
        check_implied_read_only(c);
}

void check_protect_kernel_modules(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_implied_paths(c, RULE_INACCESSIBLE, test_inaccessible, &tally);
        expect_capability_dropped(c, CAP_SYS_MODULE);
        expect_privileged_call_denied(c, SYS_finit_module, "loading a module");
        check_pass(c, "module calls are filtered, CAP_SYS_MODULE is dropped, and no module file is visible");
}

void check_protect_kernel_logs(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_implied_paths(c, RULE_INACCESSIBLE, test_inaccessible, &tally);
        expect_capability_dropped(c, CAP_SYSLOG);
        expect_privileged_call_denied(c, SYS_syslog, "syslog()");
        check_pass(c, "syslog() is filtered, CAP_SYSLOG is dropped, and no kmsg file is accessible");
}

void check_protect_control_groups(Check *c) {
        if (!STR_IN_SET(c->value, "yes", "private", "strict")) {
                check_unknown_value(c);
                return;
        }

        if (!streq(c->value, "yes") && expect_own_namespace(c, "cgroup") && streq(c->value, "private"))
                check_pass(c, "the service has a cgroup namespace of its own");
        if (!streq(c->value, "private"))
                check_implied_read_only(c);
}

/* False if there is no /proc to judge, which hides at least as much. */
static bool proc_is_there(Check *c) {
        _cleanup_free_ char *identity = NULL;

        int r = identity_of("/proc/self/status", &identity);
        if (r == -ENOENT || r == -EACCES)
                check_info(c, "/proc is not accessible at all");
        else if (r < 0)
                check_unverified(c, r, "cannot look at /proc");
        return r >= 0;
}

void check_protect_proc(Check *c) {
        if (!STR_IN_SET(c->value, "noaccess", "invisible", "ptraceable")) {
                check_unknown_value(c);
                return;
        }
        if (!proc_is_there(c))
                return;

        const Mount *proc = mount_table_find(&c->tree->mounts, "/proc");
        _cleanup_free_ char *option = xformat("hidepid=%s", c->value);

        if (!proc)
                check_unverified(c, c->tree->mounts_error, "cannot read the mount options of /proc");
        else if (!has_option(proc->super_options, option))
                check_fail(c,
                           c->tree->own_namespace > 0 ? "It needs Linux 5.8, the right to mount procfs, and "
                                                        "no bind mount on /proc." :
                                                        NULL,
                           "/proc is not mounted with %s", option);
        else if (TRY_CALL(SYS_getpid, 0) == 1)
                check_pass(c, "/proc is mounted with %s, in a PID namespace that has no other process",
                           option);
        else {
                /* The option does not bind everybody, so look at another's process too. */
                _cleanup_close_ int fd =
                        TRY_CALL(SYS_openat, AT_FDCWD, "/proc/1/comm", O_RDONLY | O_CLOEXEC);

                /* Any other error is not the option's doing. */
                if (fd == -ENOENT || fd == -EPERM)
                        check_pass(c, "/proc is mounted with %s, and PID 1 is hidden", option);
                else if (fd < 0)
                        check_unverified(c, fd, "/proc is mounted with %s, but PID 1 cannot be tried",
                                         option);
                else if (capability_in(c->process->effective, CAP_SYS_PTRACE))
                        check_fail(c,
                                   "Set User= and grant no CAP_SYS_PTRACE; or drop that capability and use "
                                   "ProtectProc=ptraceable.",
                                   "other users' processes are visible, because CAP_SYS_PTRACE bypasses %s",
                                   option);
                else
                        check_fail(
                                c, "Run as a user and group other than root, or use ProtectProc=ptraceable.",
                                "other users' processes are visible, because group 0 and PID 1's own user "
                                "bypass %s",
                                option);
        }
}

void check_proc_subset(Check *c) {
        _cleanup_free_ char *identity = NULL;

        if (!streq(c->value, "pid"))
                check_unknown_value(c);
        else if (!proc_is_there(c))
                return;
        else if (identity_of("/proc/version", &identity) == -ENOENT)
                check_pass(c, "/proc shows processes only");
        else
                check_fail(c, NULL, "/proc shows more than processes, such as /proc/version");
}
