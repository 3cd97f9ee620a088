/* SPDX-License-Identifier: MIT */

/* Puts each of them in words. */

#include "setup-steps.h"
#include "generator/lib/basic/macro.h"

const char *setup_step_describe(int status) {
        static const struct {
                int status;
                const char *step;
        } steps[] = {
                { STEP_CHDIR, "enter WorkingDirectory=" },
                { STEP_EXEC, "execute its program" },
                { STEP_LIMITS, "set a Limit*=" },
                { STEP_STDIN, "set up StandardInput=" },
                { STEP_STDOUT, "set up StandardOutput=" },
                { STEP_CHROOT, "enter RootDirectory=" },
                { STEP_SECURE_BITS, "set its secure bits" },
                { STEP_GROUP, "find or change to its group" },
                { STEP_USER, "find or change to its User=, or set up its user namespace" },
                { STEP_CAPABILITIES, "set its capabilities" },
                { STEP_CGROUP, "set up its control group" },
                { STEP_STDERR, "set up StandardError=" },
                { STEP_PAM, "open its PAM session" },
                { STEP_NETWORK, "set up its network namespace" },
                { STEP_NAMESPACE, "set up its mounts or namespaces" },
                { STEP_NO_NEW_PRIVILEGES, "apply NoNewPrivileges=" },
                { STEP_SECCOMP, "apply its system call filter" },
                { STEP_SELINUX, "change to SELinuxContext=" },
                { STEP_APPARMOR, "change to AppArmorProfile=" },
                { STEP_ADDRESS_FAMILIES, "apply RestrictAddressFamilies=" },
                { STEP_RUNTIME_DIRECTORY, "set up RuntimeDirectory=" },
                { STEP_SMACK, "change to SmackProcessLabel=" },
                { STEP_KEYRING, "set up its keyring" },
                { STEP_STATE_DIRECTORY, "set up StateDirectory=" },
                { STEP_CACHE_DIRECTORY, "set up CacheDirectory=" },
                { STEP_LOGS_DIRECTORY, "set up LogsDirectory=" },
                { STEP_CONFIGURATION_DIRECTORY, "set up ConfigurationDirectory=" },
                { STEP_CREDENTIALS, "set up its credentials" },
                { STEP_BPF, "apply RestrictFileSystems=" },
        };

        FOREACH_ELEMENT(each, steps)
                if (each->status == status)
                        return each->step;
        return "set up its processes";
}
