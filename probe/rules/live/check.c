/* SPDX-License-Identifier: MIT */

#include "check.h"
#include "checks.h"

/* Enough to fix a list by, and too few to run into journald's rate limit. */
#define PROBLEMS_SHOWN_MAX 40

const char FIX_SECCOMP[] =
        "The host skipped the seccomp filter: check the kernel's CONFIG_SECCOMP_FILTER, that systemd has "
        "+SECCOMP, and that $SYSTEMD_SECCOMP is not 0.";

bool check_is_user_service(const Check *c) {
        return table_is(&c->plan->host, "Scope", "user");
}

static const char *fix_for_host(const Check *c) {
        switch (c->directive->mechanism) {
        case BY_MOUNT:
                if (c->tree->own_namespace > 0)
                        return "Remove the setting that overrides it on this path.";
                /* fall through */
        case BY_NAMESPACE:
                return check_is_user_service(c) ? "A user manager needs PrivateUsers=yes and unprivileged "
                                                  "user namespaces for this; or make it a system service." :
                                                  "The host refused the namespace: give the container "
                                                  "CAP_SYS_ADMIN, or use a kernel that has it.";
        case BY_SECCOMP:
                return FIX_SECCOMP;
        case BY_LSM:
                return "Enable the security module in the kernel and load the policy, or remove the line.";
        case BY_CGROUP:
                return "Make the controller available: see cgroup_disable= on the kernel command line, "
                       "DisableControllers= in the "
                       "parent slices, and Delegate= of the user manager or container.";
        case BY_BPF:
        case BY_LIBBPF:
                if (check_is_user_service(c))
                        return "A user manager cannot attach BPF programs: make it a system service, or use "
                               "another directive.";
                return table_is(&c->plan->host, "BpfFramework", "no") &&
                                c->directive->mechanism == BY_LIBBPF ?
                        "This systemd is built without its BPF framework: upgrade it, or use another "
                        "directive." :
                        "Check that no parent slice allows it, and that the kernel and systemd may use BPF "
                        "here (cgroup v2, libbpf, the bpf LSM).";
        default:
                return "Something outside the unit changed it (PAM, or a manager that lacks the privilege): "
                       "fix that, or remove the line.";
        }
}

static bool value_has_entry(const char *value, const char *entry) {
        for (const char *p = value; (p = strstr(p, entry)); p++)
                if (strchr(WHITESPACE "\"':", p[strlen(entry)]) &&
                    (p == value || strchr(WHITESPACE "\"':-+~", p[-1])))
                        return true;
        return false;
}

static const char *origin(const Check *c) {
        const char *last = "", *of_entry = NULL;

        FOREACH_ROW(row, table_record(&c->plan->promises, c->directive->key)) {
                last = strv_get(row, 0);
                if (!isempty(c->entry) && value_has_entry(strv_get(row, 1), c->entry))
                        of_entry = last;
        }
        return of_entry ?: last;
}

_printf_(3, 0) static void add_note(Check *c, Status status, const char *format, va_list ap) {
        _cleanup_free_ char *text = xvformat(format, ap);

        report_add(
                &c->sandbox->plan->report,
                &(Finding){ .status = status, .name = c->directive->name, .directive = c->directive->key },
                "%s", text);
}

_printf_(4, 0) static void add_problem(Check *c, Status status, const char *fix, const char *format,
                                       va_list ap) {
        Report *report = &c->sandbox->plan->report;

        if (++c->n_problems > PROBLEMS_SHOWN_MAX) {
                /* The verdict must not depend on which of them came first. */
                Finding *last = report->findings + report->n_findings - 1;

                if (status <= last->status)
                        return;
        }

        _cleanup_free_ char *seen = xvformat(format, ap);
        report_add(
                report,
                &(Finding){ .status = status, .name = c->directive->name, .directive = c->directive->key },
                "%s (%s).%s%s", seen, origin(c), isempty(fix) ? "" : " ", fix);
}

void check_pass(Check *c, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        if (!c->unverified)
                add_note(c, STATUS_PASS, format, ap);
        va_end(ap);
}

void check_info(Check *c, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add_note(c, STATUS_INFO, format, ap);
        va_end(ap);
}

void check_fail(Check *c, const char *fix, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add_problem(c, STATUS_FAIL, fix ?: fix_for_host(c), format, ap);
        va_end(ap);
}

void check_warn(Check *c, const char *fix, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add_problem(c, STATUS_WARN, fix ?: fix_for_host(c), format, ap);
        va_end(ap);
}

void check_unverified(Check *c, int error, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *what = xvformat(format, ap);
        va_end(ap);

        c->unverified = true;
        if (error == 0)
                check_warn(c, "", "not verified: %s", what);
        else
                check_warn(c, "", "not verified: %s: %s", what,
                           error == -EFILTERED ? "the unit's filter denies a call that the test needs" :
                                                 strerror(-error));
}

void check_unknown_value(Check *c) {
        check_unverified(c, 0, "the value \"%s\" is newer than this check", c->value);
}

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
        [DIRECTIVE_protect_system] = check_protect_system,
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
        [DIRECTIVE_private_network] = check_own_namespace,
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
};

static void run_check(Run *sandbox, const Directive *d) {
        const Plan *plan = sandbox->plan;
        Check c = {
                .sandbox = sandbox,
                .directive = d,
                .plan = plan,
                .loaded = &plan->loaded,
                .tree = &sandbox->tree,
                .process = &sandbox->process,
                .record = table_record(&plan->loaded, directive_property(d)),
                .value = table_get(&plan->loaded, directive_property(d)),
        };
        size_t n_before = plan->report.n_findings;

        if (sandbox->unreachable)
                check_unverified(&c, 0, "no probe can run in this sandbox");
        else if (rules[d - directives])
                rules[d - directives](&c);
        else
                check_unverified(&c, 0, "there is no test for this directive");

        if (c.n_problems > PROBLEMS_SHOWN_MAX)
                check_info(&c, "%u findings in all, of which the first are shown", c.n_problems);
        if (plan->report.n_findings == n_before)
                check_info(&c, "nothing that it covers exists in this sandbox");
}

static void run_checks(Run *sandbox) {
        FOREACH_DIRECTIVE(d)
                if (table_has(&sandbox->plan->promises, d->key))
                        run_check(sandbox, d);
}

void checks_run_outside(Plan *plan) {
        run_checks(&(Run){ .plan = plan, .unreachable = true });
}

void checks_run(Plan *plan, bool thorough) {
        Run sandbox = { .plan = plan, .thorough = thorough };

        process_inspect(&sandbox.process);
        if (sandbox.process.seccomp_mode == 0)
                calls_allow_all();
        file_tree_load(plan, &sandbox.tree);
        run_checks(&sandbox);

        FOREACH_ARRAY(promise, plan->promises.records, plan->promises.n_records)
                if (!directive_find((*promise)->key))
                        report_add(&plan->report,
                                   &(Finding){ .status = STATUS_WARN,
                                               .name = "unknown_directive",
                                               .directive = (*promise)->key },
                                   "not verified: the probe is older than the hook");

        warn_if_mounts_can_be_undone(&sandbox);
        file_tree_done(&sandbox.tree);
}
