/* SPDX-License-Identifier: MIT */

#include "mount-rules.h"
#include "generator/basic/path.h"

#define HOME_DIRS "/home /root /run/user"

/* The entries that a setting stands for. A value of NULL matches any but "no". */
static const struct {
        const char *key;
        const char *values;
        RuleKind kind;
        const char *paths;
} fixed_rules[] = {
        { "ProtectSystem", "yes full", RULE_READ_ONLY, "/usr /boot /efi" },
        { "ProtectSystem", "full", RULE_READ_ONLY, "/etc" },
        { "ProtectSystem", "strict", RULE_READ_ONLY, "/" },
        { "ProtectSystem", "strict", RULE_WRITABLE, "/dev /proc /sys" },
        { "ProtectSystem", "strict", RULE_SIDE_DOOR, HOME_DIRS },
        { "ProtectHome", "yes", RULE_INACCESSIBLE, HOME_DIRS },
        { "ProtectHome", "read-only", RULE_READ_ONLY, HOME_DIRS },
        { "ProtectHome", "tmpfs", RULE_TMPFS, HOME_DIRS },
        { "PrivateTmp", NULL, RULE_WRITABLE, "/tmp /var/tmp" },
        { "PrivateDevices", NULL, RULE_WRITABLE, "/dev" },
        { "PrivateIPC", NULL, RULE_WRITABLE, "/dev/mqueue" },
        { "PrivateNetwork", NULL, RULE_SIDE_DOOR, "/sys" },
        { "ProtectKernelTunables", NULL, RULE_READ_ONLY,
          "/proc/sys /proc/sysrq-trigger /proc/irq /proc/bus /proc/fs" },
        { "ProtectKernelTunables", NULL, RULE_READ_ONLY,
          "/proc/acpi /proc/latency_stats /proc/mtrr /proc/scsi /sys /sys/fs/bpf" },
        { "ProtectKernelTunables", NULL, RULE_INACCESSIBLE, "/proc/kallsyms /proc/kcore" },
        { "ProtectKernelTunables", NULL, RULE_WRITABLE, "/sys/fs/cgroup /sys/fs/selinux" },
        { "ProtectKernelModules", NULL, RULE_INACCESSIBLE, "/usr/lib/modules" },
        { "ProtectKernelLogs", NULL, RULE_INACCESSIBLE, "/proc/kmsg /dev/kmsg" },
        { "ProtectControlGroups", "yes strict", RULE_READ_ONLY, "/sys/fs/cgroup" },
        { "ProtectControlGroups", "private", RULE_WRITABLE, "/sys/fs/cgroup" },
        { "PrivateBPF", NULL, RULE_WRITABLE, "/sys/fs/bpf" },
};

static void add_rule(RuleList *list, const char *key, RuleKind kind, char *path) {
        if (path)
                ARRAY_APPEND(list->rules, list->n_rules, (Rule){ .path = path, .kind = kind, .key = key });
}

static void add_rules(RuleList *list, const char *key, RuleKind kind, const char *paths) {
        _cleanup_(strv_done) Strv split = { 0 };

        strv_split(&split, paths, " ");
        STRV_FOREACH(path, &split)
                add_rule(list, key, kind, TAKE(*path));
}

static bool is_set(const Table *loaded, const char *key) {
        return !STR_IN_SET(table_get(loaded, key), "", "no", "default", "all");
}

static void add_path_list(RuleList *list, const Table *loaded, const char *key, RuleKind kind) {
        FOREACH_ROW(row, table_record(loaded, key))
                add_rule(list, key, kind,
                         path_entry_inside(strv_get(row, 0), table_get(loaded, "RootDirectory")));
}

static void add_mount_list(RuleList *list, const Table *loaded, const char *key, size_t field,
                           RuleKind kind) {
        FOREACH_ROW(row, table_record(loaded, key))
                add_rule(list, key, kind, path_simplify(strv_get(row, field)));
}

static void add_service_directories(RuleList *list, const Plan *plan, const char *key) {
        const char *base = table_get(&plan->host, key);

        FOREACH_ROW(row, table_record(&plan->loaded, key)) {
                add_rule(list, key, RULE_WRITABLE, path_join(base, strv_get(row, 0)));
                if (is_set(&plan->loaded, "DynamicUser"))
                        add_rule(list, key, RULE_WRITABLE, xformat("%s/private/%s", base, strv_get(row, 0)));
        }
}

void rule_list_load(const Plan *plan, RuleList *ret) {
        const Table *loaded = &plan->loaded;

        *ret = (RuleList){ 0 };

        FOREACH_ELEMENT(f, fixed_rules)
                if (f->values ? word_in(table_get(loaded, f->key), f->values) : is_set(loaded, f->key))
                        add_rules(ret, f->key, f->kind, f->paths);

        /* Each of these implies MountAPIVFS=. */
        FOREACH_STRING(key, "MountAPIVFS", "ProtectKernelTunables", "ProtectControlGroups", "ProtectProc",
                       "ProcSubset", "PrivatePIDs")
                if (is_set(loaded, key)) {
                        add_rules(ret, "MountAPIVFS", RULE_SIDE_DOOR, "/dev /proc /sys /run");
                        break;
                }

        add_path_list(ret, loaded, "InaccessiblePaths", RULE_INACCESSIBLE);
        add_path_list(ret, loaded, "ReadOnlyPaths", RULE_READ_ONLY);
        add_path_list(ret, loaded, "ReadWritePaths", RULE_WRITABLE);
        add_path_list(ret, loaded, "NoExecPaths", RULE_NOEXEC);
        add_path_list(ret, loaded, "ExecPaths", RULE_EXEC);
        add_mount_list(ret, loaded, "BindPaths", 1, RULE_BIND | RULE_WRITABLE);
        add_mount_list(ret, loaded, "BindReadOnlyPaths", 1, RULE_BIND | RULE_READ_ONLY);
        add_mount_list(ret, loaded, "MountImages", 1, RULE_BIND | RULE_WRITABLE);
        add_mount_list(ret, loaded, "TemporaryFileSystem", 0, RULE_TMPFS | RULE_WRITABLE);
        add_mount_list(ret, &plan->header, "View", 0, RULE_EXEC | RULE_READ_ONLY);

        FOREACH_STRING(key, "RuntimeDirectory", "StateDirectory", "CacheDirectory", "LogsDirectory",
                       "ConfigurationDirectory")
                add_service_directories(ret, plan, key);
}

void rule_list_done(RuleList *list) {
        FOREACH_ARRAY(rule, list->rules, list->n_rules)
                free(rule->path);
        free(TAKE(*list).rules);
}
