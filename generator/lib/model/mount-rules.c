/* SPDX-License-Identifier: MIT */

#include "mount-rules.h"
#include "generator/lib/basic/path.h"

#define HOME_DIRS "/home /root /run/user"

/* The entries that a setting stands for, with one of these values or else with any. */
static const struct {
        DirectiveId id;
        RuleKind kind;
        const char *values;
        const char *paths;
} fixed_rules[] = {
        { .id = DIRECTIVE_protect_system,
          .values = "yes full",
          .kind = RULE_READ_ONLY,
          .paths = "/usr /boot /efi" },
        { .id = DIRECTIVE_protect_system, .values = "full", .kind = RULE_READ_ONLY, .paths = "/etc" },
        { .id = DIRECTIVE_protect_system, .values = "strict", .kind = RULE_READ_ONLY, .paths = "/" },
        { .id = DIRECTIVE_protect_system,
          .values = "strict",
          .kind = RULE_WRITABLE,
          .paths = "/dev /proc /sys" },
        { .id = DIRECTIVE_protect_system, .values = "strict", .kind = RULE_IMPLICIT, .paths = HOME_DIRS },
        { .id = DIRECTIVE_protect_home, .values = "yes", .kind = RULE_INACCESSIBLE, .paths = HOME_DIRS },
        { .id = DIRECTIVE_protect_home, .values = "read-only", .kind = RULE_READ_ONLY, .paths = HOME_DIRS },
        { .id = DIRECTIVE_protect_home, .values = "tmpfs", .kind = RULE_TMPFS, .paths = HOME_DIRS },
        { .id = DIRECTIVE_private_tmp, .kind = RULE_WRITABLE, .paths = "/tmp /var/tmp" },
        { .id = DIRECTIVE_private_devices, .kind = RULE_WRITABLE, .paths = "/dev" },
        { .id = DIRECTIVE_private_ipc, .kind = RULE_WRITABLE, .paths = "/dev/mqueue" },
        { .id = DIRECTIVE_private_network, .kind = RULE_IMPLICIT, .paths = "/sys" },
        { .id = DIRECTIVE_protect_kernel_tunables,
          .kind = RULE_READ_ONLY,
          .paths = "/proc/sys /proc/sysrq-trigger /proc/irq /proc/bus /proc/fs" },
        { .id = DIRECTIVE_protect_kernel_tunables,
          .kind = RULE_READ_ONLY,
          .paths = "/proc/acpi /proc/latency_stats /proc/mtrr /proc/scsi /sys /sys/fs/bpf" },
        { .id = DIRECTIVE_protect_kernel_tunables,
          .kind = RULE_INACCESSIBLE,
          .paths = "/proc/kallsyms /proc/kcore" },
        { .id = DIRECTIVE_protect_kernel_tunables,
          .kind = RULE_WRITABLE,
          .paths = "/sys/fs/cgroup /sys/fs/selinux" },
        { .id = DIRECTIVE_protect_kernel_modules, .kind = RULE_INACCESSIBLE, .paths = "/usr/lib/modules" },
        { .id = DIRECTIVE_protect_kernel_logs, .kind = RULE_INACCESSIBLE, .paths = "/proc/kmsg /dev/kmsg" },
        { .id = DIRECTIVE_protect_control_groups,
          .values = "yes strict",
          .kind = RULE_READ_ONLY,
          .paths = "/sys/fs/cgroup" },
        { .id = DIRECTIVE_protect_control_groups,
          .values = "private",
          .kind = RULE_WRITABLE,
          .paths = "/sys/fs/cgroup" },
        { .id = DIRECTIVE_private_bpf, .kind = RULE_WRITABLE, .paths = "/sys/fs/bpf" },
};

static void add_rule(RuleList *list, const Directive *from, RuleKind kind, char *path) {
        if (path)
                ARRAY_APPEND(list->rules, list->n_rules, (Rule){ .path = path, .kind = kind, .from = from });
}

static void add_rules(RuleList *list, const Directive *from, RuleKind kind, const char *paths) {
        for (const char *end; *paths; paths = end + (*end == ' ')) {
                end = strchrnul(paths, ' ');
                add_rule(list, from, kind, xstrndup(paths, (size_t) (end - paths)));
        }
}

static void add_path_list(RuleList *list, const Sandbox *s, DirectiveId id, RuleKind kind) {
        FOREACH_ENTRY(entry, s->settings + id)
                add_rule(list, directives + id, kind, sandbox_locate(s, entry));
}

static void add_mount_list(RuleList *list, const Sandbox *s, DirectiveId id, RuleKind kind) {
        FOREACH_ENTRY(entry, s->settings + id)
                add_rule(list, directives + id, kind, path_simplify(entry->path));
}

void rule_list_load(const Sandbox *s, RuleList *ret) {
        *ret = (RuleList){ 0 };

        FOREACH_ELEMENT(f, fixed_rules)
                if (s->settings[f->id].on && (!f->values || word_in(s->settings[f->id].word, f->values)))
                        add_rules(ret, directives + f->id, f->kind, f->paths);

        /* Each of these implies MountAPIVFS=. */
        if (s->mount_api_vfs || s->protect_kernel_tunables.on || s->protect_control_groups.on ||
            s->protect_proc.on || s->proc_subset.on || s->private_pids.on)
                add_rules(ret, NULL, RULE_IMPLICIT, "/dev /proc /sys /run");

        add_path_list(ret, s, DIRECTIVE_inaccessible_paths, RULE_INACCESSIBLE);
        add_path_list(ret, s, DIRECTIVE_read_only_paths, RULE_READ_ONLY);
        add_path_list(ret, s, DIRECTIVE_read_write_paths, RULE_WRITABLE);
        add_path_list(ret, s, DIRECTIVE_no_exec_paths, RULE_NOEXEC);
        add_path_list(ret, s, DIRECTIVE_exec_paths, RULE_EXEC);
        add_mount_list(ret, s, DIRECTIVE_bind_paths, RULE_BIND | RULE_WRITABLE);
        add_mount_list(ret, s, DIRECTIVE_bind_read_only_paths, RULE_BIND | RULE_READ_ONLY);
        add_mount_list(ret, s, DIRECTIVE_mount_images, RULE_BIND | RULE_WRITABLE);
        add_mount_list(ret, s, DIRECTIVE_temporary_file_system, RULE_TMPFS | RULE_WRITABLE);

        STRV_FOREACH(path, &s->own_binds)
                add_rule(ret, NULL, RULE_EXEC | RULE_READ_ONLY, path_simplify(*path));
        STRV_FOREACH(path, &s->directories)
                add_rule(ret, NULL, RULE_WRITABLE, path_simplify(*path));
}

void rule_list_done(RuleList *list) {
        FOREACH_ARRAY(rule, list->rules, list->n_rules)
                free(rule->path);
        free(TAKE(*list).rules);
}
