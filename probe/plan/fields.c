/* SPDX-License-Identifier: MIT */

/* Lists the members of each struct that is in a plan. */

#include "fields.h"
#include "generator/lib/finding/report.h"
#include "generator/lib/model/sandbox.h"
#include "generator/lib/policy/policy.h"
#include "host.h"

static const char *scope_name(unsigned scope) {
        return scope == SCOPE_SYSTEM ? "system" : scope == SCOPE_USER ? "user" : NULL;
}

static const char *status_name(unsigned status) {
        return status <= STATUS_FAIL ? status_to_string(status) : NULL;
}

static const char *code_name(unsigned code) {
        return code < _CODE_MAX ? codes[code].name ?: "" : NULL;
}

static const Field source_fields[] = {
        FIELD(Source, file),
        FIELD(Source, line),
        FIELD(Source, value),
        { 0 },
};

static const Field entry_fields[] = {
        FIELD(Entry, path),
        FIELD(Entry, source),
        FIELD(Entry, options),
        FIELD(Entry, limit),
        FIELD(Entry, optional),
        FIELD(Entry, in_root),
        { 0 },
};

static const Field prefix_fields[] = {
        FIELD(Prefix, family), FIELD(Prefix, bytes), FIELD(Prefix, length), FIELD(Prefix, slice), { 0 },
};

static const Field port_fields[] = {
        FIELD(PortRule, family),
        FIELD(PortRule, protocol),
        FIELD(PortRule, n_ports),
        FIELD(PortRule, first_port),
        { 0 },
};

const Field setting_fields[] = {
        FIELD(Setting, on),
        FIELD(Setting, unknown),
        FIELD(Setting, escaped),
        FIELD(Setting, implied_by),
        FIELD(Setting, word),
        FIELD(Setting, optional),
        FIELD(Setting, number),
        FIELD(Setting, soft),
        FIELD(Setting, has_startup),
        FIELD(Setting, startup_number),
        FIELD(Setting, startup_word),
        FIELD(Setting, allow_list),
        LIST_FIELD(Setting, sources, source_fields),
        FIELD(Setting, words),
        LIST_FIELD(Setting, entries, entry_fields),
        LIST_FIELD(Setting, prefixes, prefix_fields),
        LIST_FIELD(Setting, ports, port_fields),
        { 0 },
};

const Field sandbox_fields[] = {
        ENUM_FIELD(Sandbox, scope, scope_name),
        FIELD(Sandbox, version),
        FIELD(Sandbox, is_partial),
        FIELD(Sandbox, user_runtime_dir),
        FIELD(Sandbox, mount_api_vfs),
        FIELD(Sandbox, has_pam),
        FIELD(Sandbox, has_subgroup),
        FIELD_AS("empty_groups_file", Sandbox, empty_groups.file),
        FIELD_AS("empty_groups_line", Sandbox, empty_groups.line),
        FIELD(Sandbox, slice_denies_addresses),
        LIST_FIELD(Sandbox, slice_allows, prefix_fields),
        FIELD(Sandbox, directories),
        FIELD(Sandbox, own_binds),
        FIELD(Sandbox, call_answers),
        { 0 },
};

static const Field host_path_fields[] = {
        FIELD(HostPath, path),
        FIELD(HostPath, resolved),
        FIELD_AS("device", HostPath, id.device),
        FIELD_AS("inode", HostPath, id.inode),
        FIELD(HostPath, read_only),
        FIELD(HostPath, file_system_read_only),
        FIELD(HostPath, noexec),
        { 0 },
};

static const Field hidden_mount_fields[] = {
        FIELD(HiddenMount, rule),
        FIELD(HiddenMount, path),
        FIELD(HiddenMount, device),
        FIELD(HiddenMount, root),
        { 0 },
};

static const Field host_id_fields[] = {
        FIELD(HostId, name),
        FIELD(HostId, is_group),
        FIELD(HostId, id),
        { 0 },
};

static const Field driver_fields[] = {
        FIELD(Driver, name),
        FIELD(Driver, block),
        FIELD(Driver, major),
        { 0 },
};

const Field host_fields[] = {
        FIELD(Host, container),
        FIELD(Host, withheld_capabilities),
        FIELD(Host, oom_score_is_withheld),
        FIELD(Host, lacks_bpf_framework),
        FIELD(Host, has_swap),
        FIELD(Host, session_keyring),
        FIELD(Host, selinux_label),
        FIELD(Host, selinux_permissive),
        FIELD(Host, selinux_permissive_domain),
        FIELD(Host, selinux_error),
        LIST_FIELD(Host, paths, host_path_fields),
        LIST_FIELD(Host, sources, host_path_fields),
        LIST_FIELD(Host, hidden, hidden_mount_fields),
        LIST_FIELD(Host, ids, host_id_fields),
        LIST_FIELD(Host, drivers, driver_fields),
        FIELD(Host, capabilities),
        FIELD(Host, limits_out_of_reach),
        FIELD(Host, owned),
        { 0 },
};

static const Field waiver_fields[] = {
        FIELD(Waiver, name),
        FIELD(Waiver, path),
        FIELD(Waiver, reason),
        FIELD(Waiver, review),
        FIELD(Waiver, file),
        FIELD(Waiver, line),
        FIELD(Waiver, bad_review),
        FIELD(Waiver, overdue),
        FIELD(Waiver, declared),
        FIELD(Waiver, shared),
        { 0 },
};

static const Field requirement_fields[] = {
        FIELD(Requirement, key),  FIELD(Requirement, value), FIELD(Requirement, file),
        FIELD(Requirement, line), FIELD(Requirement, bare),  { 0 },
};

static const Field waived_key_fields[] = {
        FIELD(WaivedKey, key),
        FIELD(WaivedKey, file),
        FIELD(WaivedKey, line),
        { 0 },
};

const Field policy_fields[] = {
        LIST_FIELD(Policy, waivers, waiver_fields),
        LIST_FIELD(Policy, requirements, requirement_fields),
        LIST_FIELD(Policy, waived_keys, waived_key_fields),
        { 0 },
};

static const Field finding_fields[] = {
        ENUM_FIELD(Finding, status, status_name),
        ENUM_FIELD(Finding, code, code_name),
        FIELD(Finding, name),
        FIELD(Finding, directive),
        FIELD(Finding, seen),
        FIELD(Finding, path),
        FIELD(Finding, file),
        FIELD(Finding, line),
        FIELD(Finding, fix),
        FIELD(Finding, waived),
        FIELD(Finding, follows),
        { 0 },
};

const Field report_fields[] = {
        LIST_FIELD(Report, findings, finding_fields),
        { 0 },
};
