/* SPDX-License-Identifier: MIT */
#pragma once

#include "check.h"

/* system-calls.c */
void check_system_call_filter(Check *c);
void check_system_call_error_number(Check *c);
void check_system_call_architectures(Check *c);

/* seccomp-rules.c */
void expect_privileged_call_denied(Check *c, const char *call, const char *what);
void check_restrict_address_families(Check *c);
void check_restrict_namespaces(Check *c);
void check_memory_deny_write_execute(Check *c);
void check_restrict_realtime(Check *c);
void check_restrict_suid_sgid(Check *c);
void check_lock_personality(Check *c);
void check_protect_clock(Check *c);

/* read-only.c */
void check_read_only_paths(Check *c);
void check_implied_read_only(Check *c);

bool grant_is_taken_away(Check *c, const char *path, const Place *place);
bool is_read_only_on_host(const Place *place, const HostPath *host);
void check_read_write_paths(Check *c);

/* hidden.c */
void check_inaccessible_paths(Check *c);
bool place_is_fresh_tmpfs(const Check *c, const Place *place);
void check_protect_home(Check *c);
void check_private_tmp(Check *c);

/* no-exec.c */
void check_no_exec_paths(Check *c);
void check_exec_paths(Check *c);

/* mounts.c */
void check_root_directory(Check *c);
void check_root_image(Check *c);
void check_root_mstack(Check *c);
void check_binds(Check *c);
void check_temporary_file_system(Check *c);
void check_own_directories(Run *run);
void warn_if_mounts_can_be_undone(Run *run);

/* kernel.c */
void check_protect_kernel_tunables(Check *c);
void check_protect_kernel_modules(Check *c);
void check_protect_kernel_logs(Check *c);
void check_protect_control_groups(Check *c);
void check_protect_proc(Check *c);
void check_proc_subset(Check *c);

/* devices.c */
void check_private_devices(Check *c);
void check_device_policy(Check *c);
void check_device_allow(Check *c);

/* namespaces.c */
bool expect_own_namespace(Check *c, const char *type);
void check_own_namespace(Check *c);
void check_private_network(Check *c);
void check_mount_flags(Check *c);
void check_namespace_path(Check *c);
void check_private_users(Check *c);
void check_private_pids(Check *c);
void check_delegate_namespaces(Check *c);
void check_protect_hostname(Check *c);

/* identity.c */
void check_user(Check *c);
void check_group(Check *c);
void check_dynamic_user(Check *c);
void check_supplementary_groups(Check *c);

/* privileges.c */
void expect_capability_dropped(Check *c, unsigned capability);
void check_capability_bounding_set(Check *c);
void check_ambient_capabilities(Check *c);
void check_no_new_privileges(Check *c);
void check_secure_bits(Check *c);
void check_umask(Check *c);
void check_keyring_mode(Check *c);
void check_manager_behaviour(Check *c);

/* security-labels.c */
void check_apparmor_profile(Check *c);
void check_selinux_context(Check *c);
void check_smack_process_label(Check *c);

/* limits.c */
void check_rlimit(Check *c);
void check_oom_score_adjust(Check *c);

/* cgroup.c */
char *read_cgroup_subject(Check *c);
void check_cgroup_ceiling(Check *c);
void check_memory_limit(Check *c);
void check_memory_protection(Check *c);
void check_cgroup_weight(Check *c);
void check_cpu_quota(Check *c);
void check_cpuset(Check *c);
void check_delegate(Check *c);

/* io-limits.c */
void check_io_limit(Check *c);

/* images.c */
void check_mount_images(Check *c);
void check_extensions(Check *c);
void check_private_bpf(Check *c);

/* programs.c */
void check_programs(Check *c);

/* network.c */
void check_ip_address_deny(Check *c);
void check_ip_address_allow(Check *c);
void check_restrict_network_interfaces(Check *c);
void check_socket_bind_deny(Check *c);
void check_socket_bind_allow(Check *c);

/* file-systems.c */
void check_restrict_file_systems(Check *c);
