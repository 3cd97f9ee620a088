/* SPDX-License-Identifier: MIT */

#include <sys/resource.h>

#include "checks/checks.h"
#include "directives.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
const Directive directives[] = {
        /* The system call filter comes first: other checks rely on it for the calls that it keeps them from trying. */
        { "SystemCallFilter", "system_call_filter", SYNTAX_SYSCALLS, BY_SECCOMP, check_system_call_filter },
        { "SystemCallErrorNumber", "system_call_error_number", SYNTAX_ERRNO, BY_SECCOMP, check_system_call_error_number,
          .has_default = true },
        { "SystemCallArchitectures", "system_call_architectures", SYNTAX_ARCHITECTURES, BY_SECCOMP, check_system_call_architectures },
        { "RestrictAddressFamilies", "restrict_address_families", SYNTAX_FAMILIES, BY_SECCOMP, check_restrict_address_families },
        { "RestrictNamespaces", "restrict_namespaces", SYNTAX_NAMESPACES, BY_SECCOMP, check_restrict_namespaces },
        { "MemoryDenyWriteExecute", "memory_deny_write_execute", SYNTAX_BOOLEAN, BY_SECCOMP, check_memory_deny_write_execute },
        { "RestrictRealtime", "restrict_realtime", SYNTAX_BOOLEAN, BY_SECCOMP, check_restrict_realtime },
        { "RestrictSUIDSGID", "restrict_suid_sgid", SYNTAX_BOOLEAN, BY_SECCOMP, check_restrict_suid_sgid },
        { "LockPersonality", "lock_personality", SYNTAX_BOOLEAN, BY_SECCOMP, check_lock_personality },
        { "ProtectClock", "protect_clock", SYNTAX_BOOLEAN, BY_SECCOMP, check_protect_clock },

        /* Mounts */
        { "RootDirectory", "root_directory", SYNTAX_PATH, BY_MOUNT, check_root_directory,
          .kept_by_plus = true },
        { "RootImage", "root_image", SYNTAX_PATH, BY_MOUNT, check_root_image, .kept_by_plus = true },
        { "ProtectSystem", "protect_system", SYNTAX_CHOICE, BY_MOUNT, check_protect_system,
          .choices = "BOOL full strict" },
        { "ProtectHome", "protect_home", SYNTAX_CHOICE, BY_MOUNT, check_protect_home,
          .choices = "BOOL read-only tmpfs" },
        { "ReadOnlyPaths", "read_only_paths", SYNTAX_PATHS, BY_MOUNT, check_read_only_paths,
          .old_key = "ReadOnlyDirectories" },
        { "ReadWritePaths", "read_write_paths", SYNTAX_PATHS, BY_MOUNT, check_read_write_paths,
          .old_key = "ReadWriteDirectories" },
        { "InaccessiblePaths", "inaccessible_paths", SYNTAX_PATHS, BY_MOUNT, check_inaccessible_paths,
          .old_key = "InaccessibleDirectories" },
        { "NoExecPaths", "no_exec_paths", SYNTAX_PATHS, BY_MOUNT, check_no_exec_paths, .since = 248 },
        { "ExecPaths", "exec_paths", SYNTAX_PATHS, BY_MOUNT, check_exec_paths, .since = 248 },
        { "BindPaths", "bind_paths", SYNTAX_BINDS, BY_MOUNT, check_binds, .kept_by_plus = true },
        { "BindReadOnlyPaths", "bind_read_only_paths", SYNTAX_BINDS, BY_MOUNT, check_binds,
          .kept_by_plus = true },
        { "TemporaryFileSystem", "temporary_file_system", SYNTAX_TMPFS, BY_MOUNT, check_temporary_file_system,
          .kept_by_plus = true },
        { "PrivateTmp", "private_tmp", SYNTAX_CHOICE, BY_MOUNT, check_private_tmp,
          .choices = "BOOL connected:257 disconnected:257" },
        { "PrivateDevices", "private_devices", SYNTAX_BOOLEAN, BY_MOUNT, check_private_devices },
        { "ProtectKernelTunables", "protect_kernel_tunables", SYNTAX_BOOLEAN, BY_MOUNT, check_protect_kernel_tunables },
        { "ProtectKernelModules", "protect_kernel_modules", SYNTAX_BOOLEAN, BY_MOUNT, check_protect_kernel_modules },
        { "ProtectKernelLogs", "protect_kernel_logs", SYNTAX_BOOLEAN, BY_MOUNT, check_protect_kernel_logs },
        { "ProtectControlGroups", "protect_control_groups", SYNTAX_CHOICE, BY_MOUNT, check_protect_control_groups,
          .choices = "BOOL private:257 strict:257" },
        { "ProtectProc", "protect_proc", SYNTAX_CHOICE, BY_MOUNT, check_protect_proc,
          .choices = "default noaccess invisible ptraceable" },
        { "ProcSubset", "proc_subset", SYNTAX_CHOICE, BY_MOUNT, check_proc_subset, .choices = "all pid" },

        /* Namespaces */
        { "PrivateMounts", "private_mounts", SYNTAX_BOOLEAN, BY_MOUNT, check_own_namespace,
          .subject = "mnt", .has_default = true, .kept_by_plus = true },
        { "MountFlags", "mount_flags", SYNTAX_CHOICE, BY_MOUNT, check_mount_flags,
          .choices = "shared slave private", .subject = "mnt", .zero_is_off = true, .kept_by_plus = true },
        { "PrivateNetwork", "private_network", SYNTAX_BOOLEAN, BY_NAMESPACE, check_own_namespace,
          .subject = "net", .kept_by_plus = true },
        { "PrivateIPC", "private_ipc", SYNTAX_BOOLEAN, BY_NAMESPACE, check_own_namespace,
          .subject = "ipc", .since = 248, .kept_by_plus = true },
        { "NetworkNamespacePath", "network_namespace_path", SYNTAX_PATH, BY_NAMESPACE, check_namespace_path,
          .subject = "net", .kept_by_plus = true },
        { "IPCNamespacePath", "ipc_namespace_path", SYNTAX_PATH, BY_NAMESPACE, check_namespace_path,
          .subject = "ipc", .since = 248, .kept_by_plus = true },
        { "PrivateUsers", "private_users", SYNTAX_CHOICE, BY_NAMESPACE, check_private_users,
          .choices = "BOOL self:257 identity:257 full:258", .subject = "user" },
        { "PrivatePIDs", "private_pids", SYNTAX_BOOLEAN, BY_NAMESPACE, check_private_pids,
          .subject = "pid", .since = 257 },
        { "ProtectHostname", "protect_hostname", SYNTAX_CHOICE, BY_NAMESPACE, check_protect_hostname,
          .choices = "BOOL private:258", .subject = "uts" },

        /* Privileges */
        { "User", "user", SYNTAX_TEXT, BY_PROCESS, check_user, .has_default = true },
        { "Group", "group", SYNTAX_TEXT, BY_PROCESS, check_group, .has_default = true },
        { "DynamicUser", "dynamic_user", SYNTAX_BOOLEAN, BY_PROCESS, check_dynamic_user },
        { "SupplementaryGroups", "supplementary_groups", SYNTAX_WORDS, BY_PROCESS, check_supplementary_groups },
        { "CapabilityBoundingSet", "capability_bounding_set", SYNTAX_CAPABILITIES, BY_PROCESS, check_capability_bounding_set,
          .has_default = true },
        { "AmbientCapabilities", "ambient_capabilities", SYNTAX_CAPABILITIES, BY_PROCESS, check_ambient_capabilities,
          .zero_is_off = true },
        { "NoNewPrivileges", "no_new_privileges", SYNTAX_BOOLEAN, BY_PROCESS, check_no_new_privileges },
        { "SecureBits", "secure_bits", SYNTAX_SECURE_BITS, BY_PROCESS, check_secure_bits,
          .zero_is_off = true },
        { "KeyringMode", "keyring_mode", SYNTAX_CHOICE, BY_PROCESS, check_keyring_mode,
          .choices = "inherit private shared", .has_default = true, .kept_by_plus = true },
        { "UMask", "umask", SYNTAX_MODE, BY_PROCESS, check_umask,
          .has_default = true, .kept_by_plus = true },
        { "AppArmorProfile", "apparmor_profile", SYNTAX_TEXT, BY_LSM, check_apparmor_profile,
          .subject = "apparmor" },
        { "SELinuxContext", "selinux_context", SYNTAX_TEXT, BY_LSM, check_selinux_context,
          .subject = "selinux" },
        { "SmackProcessLabel", "smack_process_label", SYNTAX_TEXT, BY_LSM, check_smack_process_label,
          .subject = "smack" },
        { "RemoveIPC", "remove_ipc", SYNTAX_BOOLEAN, BY_MANAGER, check_manager_behaviour },
        { "NotifyAccess", "notify_access", SYNTAX_CHOICE, BY_MANAGER, check_manager_behaviour,
          .choices = "none main exec all", .has_default = true },

        /* BPF */
        { "DevicePolicy", "device_policy", SYNTAX_CHOICE, BY_BPF, check_device_policy,
          .choices = "auto closed strict", .has_default = true },
        { "DeviceAllow", "device_allow", SYNTAX_DEVICE, BY_BPF, check_device_allow, .has_default = true },
        { "IPAddressDeny", "ip_address_deny", SYNTAX_ADDRESSES, BY_BPF, check_ip_address_deny },
        { "IPAddressAllow", "ip_address_allow", SYNTAX_ADDRESSES, BY_BPF, check_ip_address_allow },
        { "SocketBindDeny", "socket_bind_deny", SYNTAX_SOCKET_BIND, BY_LIBBPF, check_socket_bind_deny,
          .since = 249, .kept_by_plus = true },
        { "SocketBindAllow", "socket_bind_allow", SYNTAX_SOCKET_BIND, BY_LIBBPF, check_socket_bind_allow,
          .since = 249, .kept_by_plus = true },
        { "RestrictNetworkInterfaces", "restrict_network_interfaces", SYNTAX_INTERFACES, BY_LIBBPF, check_restrict_network_interfaces,
          .since = 250, .kept_by_plus = true },
        { "RestrictFileSystems", "restrict_file_systems", SYNTAX_FILE_SYSTEMS, BY_LIBBPF, check_restrict_file_systems,
          .since = 250 },

        /* Control group */
        { "MemoryMax", "memory_max", SYNTAX_MEMORY, BY_CGROUP, check_cgroup_ceiling,
          .subject = "memory.max" },
        { "MemoryHigh", "memory_high", SYNTAX_MEMORY, BY_CGROUP, check_cgroup_ceiling,
          .subject = "memory.high" },
        { "MemorySwapMax", "memory_swap_max", SYNTAX_MEMORY, BY_CGROUP, check_cgroup_ceiling,
          .subject = "memory.swap.max" },
        { "MemoryZSwapMax", "memory_zswap_max", SYNTAX_MEMORY, BY_CGROUP, check_cgroup_ceiling,
          .subject = "memory.zswap.max", .since = 253 },
        { "MemoryMin", "memory_min", SYNTAX_MEMORY, BY_CGROUP, check_memory_protection,
          .subject = "memory.min", .zero_is_off = true, .has_default = true },
        { "MemoryLow", "memory_low", SYNTAX_MEMORY, BY_CGROUP, check_memory_protection,
          .subject = "memory.low", .zero_is_off = true, .has_default = true },
        { "TasksMax", "tasks_max", SYNTAX_TASKS, BY_CGROUP, check_cgroup_ceiling,
          .subject = "pids.max", .has_default = true },
        { "CPUQuota", "cpu_quota", SYNTAX_QUOTA, BY_CGROUP, check_cpu_quota,
          .subject = "cpu.max", .property = "CPUQuotaPerSecUSec" },
        { "CPUWeight", "cpu_weight", SYNTAX_WEIGHT, BY_CGROUP, check_cgroup_weight,
          .subject = "cpu.weight" },
        { "IOWeight", "io_weight", SYNTAX_WEIGHT, BY_CGROUP, check_cgroup_weight, .subject = "io.weight" },
        { "AllowedCPUs", "allowed_cpus", SYNTAX_CPUS, BY_CGROUP, check_cpuset, .subject = "cpuset.cpus" },
        { "AllowedMemoryNodes", "allowed_memory_nodes", SYNTAX_CPUS, BY_CGROUP, check_cpuset,
          .subject = "cpuset.mems" },
        { "Delegate", "delegate", SYNTAX_DELEGATE, BY_CGROUP, check_delegate },

        /* Process limits */
        { "OOMScoreAdjust", "oom_score_adjust", SYNTAX_OOM_SCORE, BY_PROCESS, check_oom_score_adjust,
          .has_default = true, .kept_by_plus = true },
        { "LimitCPU", "limit_cpu", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_CPU, .has_default = true },
        { "LimitFSIZE", "limit_fsize", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_FSIZE, .has_default = true },
        { "LimitDATA", "limit_data", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_DATA, .has_default = true },
        { "LimitSTACK", "limit_stack", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_STACK, .has_default = true },
        { "LimitCORE", "limit_core", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_CORE, .has_default = true },
        { "LimitRSS", "limit_rss", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_RSS, .has_default = true },
        { "LimitNOFILE", "limit_nofile", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_NOFILE, .has_default = true },
        { "LimitAS", "limit_as", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_AS, .has_default = true },
        { "LimitNPROC", "limit_nproc", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_NPROC, .has_default = true },
        { "LimitMEMLOCK", "limit_memlock", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_MEMLOCK, .has_default = true },
        { "LimitLOCKS", "limit_locks", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_LOCKS, .has_default = true },
        { "LimitSIGPENDING", "limit_sigpending", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_SIGPENDING, .has_default = true },
        { "LimitMSGQUEUE", "limit_msgqueue", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_MSGQUEUE, .has_default = true },
        { "LimitNICE", "limit_nice", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_NICE, .has_default = true },
        { "LimitRTPRIO", "limit_rtprio", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_RTPRIO, .has_default = true },
        { "LimitRTTIME", "limit_rttime", SYNTAX_RLIMIT, BY_PROCESS, check_rlimit,
          .resource = RLIMIT_RTTIME, .has_default = true },

        /* Known, so that they are linted and get a line, but not tested. */
        { "MountImages", "mount_images", SYNTAX_WORDS, BY_MOUNT, NULL, .kept_by_plus = true },
        { "ExtensionImages", "extension_images", SYNTAX_WORDS, BY_MOUNT, NULL,
          .since = 248, .kept_by_plus = true },
        { "ExtensionDirectories", "extension_directories", SYNTAX_PATHS, BY_MOUNT, NULL,
          .since = 251, .kept_by_plus = true },
        { "IPIngressFilterPath", "ip_ingress_filter_path", SYNTAX_WORDS, BY_BPF, NULL },
        { "IPEgressFilterPath", "ip_egress_filter_path", SYNTAX_WORDS, BY_BPF, NULL },
        { "BPFProgram", "bpf_program", SYNTAX_WORDS, BY_BPF, NULL, .since = 249 },
        { "IOReadBandwidthMax", "io_read_bandwidth_max", SYNTAX_WORDS, BY_CGROUP, NULL },
        { "IOWriteBandwidthMax", "io_write_bandwidth_max", SYNTAX_WORDS, BY_CGROUP, NULL },
        { "IOReadIOPSMax", "io_read_iops_max", SYNTAX_WORDS, BY_CGROUP, NULL },
        { "IOWriteIOPSMax", "io_write_iops_max", SYNTAX_WORDS, BY_CGROUP, NULL },
        { "MemoryLimit", "memory_limit", SYNTAX_MEMORY, BY_CGROUP, NULL },
        { "PrivateBPF", "private_bpf", SYNTAX_BOOLEAN, BY_MOUNT, NULL, .since = 258 },
        { "DelegateNamespaces", "delegate_namespaces", SYNTAX_NAMESPACES, BY_NAMESPACE, NULL,
          .since = 258, .has_default = true },
        { "UserNamespacePath", "user_namespace_path", SYNTAX_PATH, BY_NAMESPACE, NULL, .since = 259 },
};
/* clang-format on */

const size_t n_directives = ELEMENTSOF(directives);

const Directive *directive_find(const char *key) {
        FOREACH_DIRECTIVE(d)
                if (streq(key, d->key) || (d->old_key && streq(key, d->old_key)))
                        return d;
        return NULL;
}

const char *directive_property(const Directive *d) {
        return d->property ?: d->key;
}

bool directive_word_is_off(const Directive *d, const char *word) {
        if (d->zero_is_off && streq(word, "0"))
                return true;

        switch (d->syntax) {
        case SYNTAX_TEXT:
        case SYNTAX_WORDS:
        case SYNTAX_RLIMIT:
                return isempty(word);
        case SYNTAX_CHOICE:
                return STR_IN_SET(word, "", "no", "default", "auto", "inherit", "none") ||
                        (streq(word, "all") && streq(d->key, "ProcSubset"));
        default:
                return STR_IN_SET(word, "", "no", "18446744073709551615");
        }
}

bool directive_is_on(const Directive *d, const Table *loaded) {
        const Strv *row = table_row(loaded, directive_property(d));

        /* A label comes after a flag. An empty deny list is just its flag, "no". */
        if (d->mechanism == BY_LSM)
                return !isempty(strv_get(row, 1));
        return row->n > 1 || !directive_word_is_off(d, strv_get(row, 0));
}

bool directive_is_lifted_by_plus(const Directive *d) {
        return !d->kept_by_plus && d->mechanism != BY_CGROUP && d->mechanism != BY_BPF &&
                d->mechanism != BY_MANAGER;
}
