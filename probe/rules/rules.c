/* SPDX-License-Identifier: MIT */

#include "rules.h"
#include "checks.h"
#include "generator/lib/policy/opt-in.h"
#include "kept-groups.h"
#include "probe/rules/bypass/bypass.h"
#include "second-mounts.h"

static void (*const rules[_DIRECTIVE_MAX])(Check *c) = {
        [DIRECTIVE_system_call_filter] = check_system_call_filter,
        [DIRECTIVE_system_call_error_number] = check_system_call_error_number,
        [DIRECTIVE_system_call_architectures] = check_system_call_architectures,
        [DIRECTIVE_restrict_address_families] = check_restrict_address_families,
        [DIRECTIVE_restrict_namespaces] = check_restrict_namespaces,
        [DIRECTIVE_memory_deny_write_execute] = check_memory_deny_write_execute,
        [DIRECTIVE_restrict_realtime] = check_restrict_realtime,
        [DIRECTIVE_restrict_suid_sgid] = check_restrict_suid_sgid,
        [DIRECTIVE_lock_personality] = check_lock_personality,
        [DIRECTIVE_protect_clock] = check_protect_clock,
        [DIRECTIVE_root_directory] = check_root_directory,
        [DIRECTIVE_root_image] = check_root_image,
        [DIRECTIVE_root_mstack] = check_root_mstack,
        [DIRECTIVE_protect_system] = check_implied_read_only,
        [DIRECTIVE_protect_home] = check_protect_home,
        [DIRECTIVE_read_only_paths] = check_read_only_paths,
        [DIRECTIVE_read_write_paths] = check_read_write_paths,
        [DIRECTIVE_inaccessible_paths] = check_inaccessible_paths,
        [DIRECTIVE_no_exec_paths] = check_no_exec_paths,
        [DIRECTIVE_exec_paths] = check_exec_paths,
        [DIRECTIVE_bind_paths] = check_binds,
        [DIRECTIVE_bind_read_only_paths] = check_binds,
        [DIRECTIVE_temporary_file_system] = check_temporary_file_system,
        [DIRECTIVE_private_tmp] = check_private_tmp,
        [DIRECTIVE_private_devices] = check_private_devices,
        [DIRECTIVE_protect_kernel_tunables] = check_protect_kernel_tunables,
        [DIRECTIVE_protect_kernel_modules] = check_protect_kernel_modules,
        [DIRECTIVE_protect_kernel_logs] = check_protect_kernel_logs,
        [DIRECTIVE_protect_control_groups] = check_protect_control_groups,
        [DIRECTIVE_protect_proc] = check_protect_proc,
        [DIRECTIVE_proc_subset] = check_proc_subset,
        [DIRECTIVE_private_mounts] = check_own_namespace,
        [DIRECTIVE_mount_flags] = check_mount_flags,
        [DIRECTIVE_private_network] = check_private_network,
        [DIRECTIVE_private_ipc] = check_own_namespace,
        [DIRECTIVE_network_namespace_path] = check_namespace_path,
        [DIRECTIVE_ipc_namespace_path] = check_namespace_path,
        [DIRECTIVE_private_users] = check_private_users,
        [DIRECTIVE_private_pids] = check_private_pids,
        [DIRECTIVE_protect_hostname] = check_protect_hostname,
        [DIRECTIVE_user] = check_user,
        [DIRECTIVE_group] = check_group,
        [DIRECTIVE_dynamic_user] = check_dynamic_user,
        [DIRECTIVE_supplementary_groups] = check_supplementary_groups,
        [DIRECTIVE_capability_bounding_set] = check_capability_bounding_set,
        [DIRECTIVE_ambient_capabilities] = check_ambient_capabilities,
        [DIRECTIVE_no_new_privileges] = check_no_new_privileges,
        [DIRECTIVE_secure_bits] = check_secure_bits,
        [DIRECTIVE_keyring_mode] = check_keyring_mode,
        [DIRECTIVE_umask] = check_umask,
        [DIRECTIVE_apparmor_profile] = check_apparmor_profile,
        [DIRECTIVE_selinux_context] = check_selinux_context,
        [DIRECTIVE_smack_process_label] = check_smack_process_label,
        [DIRECTIVE_remove_ipc] = check_manager_behaviour,
        [DIRECTIVE_notify_access] = check_manager_behaviour,
        [DIRECTIVE_device_policy] = check_device_policy,
        [DIRECTIVE_device_allow] = check_device_allow,
        [DIRECTIVE_ip_address_deny] = check_ip_address_deny,
        [DIRECTIVE_ip_address_allow] = check_ip_address_allow,
        [DIRECTIVE_socket_bind_deny] = check_socket_bind_deny,
        [DIRECTIVE_socket_bind_allow] = check_socket_bind_allow,
        [DIRECTIVE_restrict_network_interfaces] = check_restrict_network_interfaces,
        [DIRECTIVE_restrict_file_systems] = check_restrict_file_systems,
        [DIRECTIVE_memory_max] = check_cgroup_ceiling,
        [DIRECTIVE_memory_high] = check_cgroup_ceiling,
        [DIRECTIVE_memory_swap_max] = check_cgroup_ceiling,
        [DIRECTIVE_memory_zswap_max] = check_cgroup_ceiling,
        [DIRECTIVE_memory_min] = check_memory_protection,
        [DIRECTIVE_memory_low] = check_memory_protection,
        [DIRECTIVE_tasks_max] = check_cgroup_ceiling,
        [DIRECTIVE_cpu_quota] = check_cpu_quota,
        [DIRECTIVE_cpu_weight] = check_cgroup_weight,
        [DIRECTIVE_io_weight] = check_cgroup_weight,
        [DIRECTIVE_allowed_cpus] = check_cpuset,
        [DIRECTIVE_allowed_memory_nodes] = check_cpuset,
        [DIRECTIVE_delegate] = check_delegate,
        [DIRECTIVE_oom_score_adjust] = check_oom_score_adjust,
        [DIRECTIVE_limit_cpu] = check_rlimit,
        [DIRECTIVE_limit_fsize] = check_rlimit,
        [DIRECTIVE_limit_data] = check_rlimit,
        [DIRECTIVE_limit_stack] = check_rlimit,
        [DIRECTIVE_limit_core] = check_rlimit,
        [DIRECTIVE_limit_rss] = check_rlimit,
        [DIRECTIVE_limit_nofile] = check_rlimit,
        [DIRECTIVE_limit_as] = check_rlimit,
        [DIRECTIVE_limit_nproc] = check_rlimit,
        [DIRECTIVE_limit_memlock] = check_rlimit,
        [DIRECTIVE_limit_locks] = check_rlimit,
        [DIRECTIVE_limit_sigpending] = check_rlimit,
        [DIRECTIVE_limit_msgqueue] = check_rlimit,
        [DIRECTIVE_limit_nice] = check_rlimit,
        [DIRECTIVE_limit_rtprio] = check_rlimit,
        [DIRECTIVE_limit_rttime] = check_rlimit,
        [DIRECTIVE_mount_images] = check_mount_images,
        [DIRECTIVE_extension_images] = check_extensions,
        [DIRECTIVE_extension_directories] = check_extensions,
        [DIRECTIVE_private_bpf] = check_private_bpf,
        [DIRECTIVE_ip_ingress_filter_path] = check_programs,
        [DIRECTIVE_ip_egress_filter_path] = check_programs,
        [DIRECTIVE_bpf_program] = check_programs,
        [DIRECTIVE_io_read_bandwidth_max] = check_io_limit,
        [DIRECTIVE_io_write_bandwidth_max] = check_io_limit,
        [DIRECTIVE_io_read_iops_max] = check_io_limit,
        [DIRECTIVE_io_write_iops_max] = check_io_limit,
        [DIRECTIVE_memory_limit] = check_memory_limit,
        [DIRECTIVE_delegate_namespaces] = check_delegate_namespaces,
        [DIRECTIVE_user_namespace_path] = check_namespace_path,
};

static bool looks_at_files(const Directive *d) {
        return d->mechanism == BY_MOUNT || d->mechanism == BY_LSM || d->syntax == SYNTAX_FILE_SYSTEMS ||
                d == directives + DIRECTIVE_device_policy || d == directives + DIRECTIVE_device_allow;
}

/* The process has changed its root, for one. */
static void check_paths_without_mounts(Check *c) {
        if (c->tree->own_namespace == 0 && c->setting != &c->sandbox->root_directory)
                check_not_enforced(c, "the service is in the host's mnt namespace");
        else
                check_unverified(c, -EUNSEEN, "cannot look at its files");
}

static void run_check(Run *run, const Directive *d) {
        Check c = check_begin(run, d);
        size_t n_before = run->report->n_findings;

        if (c.setting->unknown)
                check_unknown_value(&c);
        else if (!rules[d - directives])
                check_unverified(&c, 0, "there is no test for this directive");
        else {
                c.tree = looks_at_files(d) ? run_tree(run) : NULL;
                if (c.tree && c.tree->mounts_error == -EUNSEEN && d->mechanism == BY_MOUNT && !d->subject)
                        check_paths_without_mounts(&c);
                else
                        rules[d - directives](&c);
        }

        c.entry = c.path = NULL;
        if (run->evidence->expired) {
                run->report->n_findings = n_before;
                check_unverified(&c, 0, "the probe ran out of time");
        } else if (run->report->n_findings == n_before && !c.unverified)
                check_info(&c, "nothing that it covers exists in this sandbox");
}

static void report_unseen(const Run *run) {
        _cleanup_free_ char *keys = strv_join(&run->unseen, "=, ");

        if (run->unseen.n > 0)
                report_add(run->report,
                           &(Finding){ .status = run->unseen_is_new ? STATUS_WARN : STATUS_INFO,
                                       .fix = run->unseen_is_new ?
                                               "Restart the service, or use --read-filters." :
                                               NULL,
                                       .code = CODE_NOT_VISIBLE,
                                       .name = "not_visible",
                                       .directive = KEY_OPT_IN },
                           "not verified, because it cannot be seen from outside%s: %s=",
                           run->unseen_is_new ? ", and the unit has changed since the start" : "", keys);
}

/* Under PermissionsStartOnly=, for one, the probe can do what ExecStart= cannot. */
static bool speaks_for_service(const Run *run) {
        FOREACH_ELEMENT(setting, run->sandbox->settings)
                if (setting->escaped)
                        return run->evidence->running;
        return true;
}

void rules_run(const Sandbox *sandbox, const Host *host, Evidence *evidence, Report *report) {
        _cleanup_(run_done)
                Run run = { .sandbox = sandbox, .host = host, .evidence = evidence, .report = report };

        call_filter_load(sandbox, &run.filter);

        /* A running process speaks for itself, even where the probe's sandbox would differ from it. */
        FOREACH_DIRECTIVE(d)
                if (sandbox_get(sandbox, d)->on && (evidence->running || !sandbox_get(sandbox, d)->escaped))
                        run_check(&run, d);

        if (evidence->running)
                check_own_directories(&run);
        if (!evidence->expired) {
                warn_if_mounts_can_be_undone(&run);
                warn_of_second_mounts(&run);
                warn_of_kept_groups(&run);
                rules_bypass(sandbox, speaks_for_service(&run) ? evidence : NULL, report);
        }
        report_unseen(&run);
}
