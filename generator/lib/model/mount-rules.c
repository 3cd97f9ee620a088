/* SPDX-License-Identifier: MIT */

/* Lists the mount rules as systemd does, and indexes them so that a question costs the depth of its path. */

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

/* For one path, the rule that wins among those of each kind. */
typedef struct Winners {
        const MountRule *by_kind[__builtin_popcount(RULE_ANY)];
} Winners;

/* Takes the path over. */
static void add_rule(MountRules *rules, const Directive *from, const Entry *entry, RuleKind kind,
                     char *path) {
        if (path)
                ARRAY_APPEND(rules->items, rules->n,
                             (MountRule){ .named = path, .kind = kind, .from = from, .entry = entry });
}

static void add_fixed_paths(MountRules *rules, const Directive *from, RuleKind kind, const char *paths) {
        for (const char *end; *paths; paths = end + (*end == ' ')) {
                end = strchrnul(paths, ' ');
                add_rule(rules, from, /* entry= */ NULL, kind, xstrndup(paths, (size_t) (end - paths)));
        }
}

static void add_entries(MountRules *rules, const Sandbox *s, DirectiveId id, RuleKind kind) {
        const Directive *d = directives + id;

        /* The target of a mount is always within the root. */
        FOREACH_ENTRY(entry, s->settings + id)
                add_rule(rules, d, entry, kind,
                         d->syntax == SYNTAX_PATHS ? sandbox_locate(s, entry) : path_simplify(entry->path));
}

static void add_all(MountRules *rules, const Sandbox *s) {
        FOREACH_ELEMENT(f, fixed_rules)
                if (s->settings[f->id].on && (!f->values || word_in(s->settings[f->id].word, f->values)))
                        add_fixed_paths(rules, directives + f->id, f->kind, f->paths);

        /* Each of these implies MountAPIVFS=. */
        if (s->mount_api_vfs || s->protect_kernel_tunables.on || s->protect_control_groups.on ||
            s->protect_proc.on || s->proc_subset.on || s->private_pids.on)
                add_fixed_paths(rules, /* from= */ NULL, RULE_IMPLICIT, "/dev /proc /sys /run");

        add_entries(rules, s, DIRECTIVE_inaccessible_paths, RULE_INACCESSIBLE);
        add_entries(rules, s, DIRECTIVE_read_only_paths, RULE_READ_ONLY);
        add_entries(rules, s, DIRECTIVE_read_write_paths, RULE_WRITABLE);
        add_entries(rules, s, DIRECTIVE_no_exec_paths, RULE_NOEXEC);
        add_entries(rules, s, DIRECTIVE_exec_paths, RULE_EXEC);
        add_entries(rules, s, DIRECTIVE_bind_paths, RULE_BIND | RULE_WRITABLE);
        add_entries(rules, s, DIRECTIVE_bind_read_only_paths, RULE_BIND | RULE_READ_ONLY);
        add_entries(rules, s, DIRECTIVE_mount_images, RULE_BIND | RULE_WRITABLE);
        add_entries(rules, s, DIRECTIVE_temporary_file_system, RULE_TMPFS | RULE_WRITABLE);

        STRV_FOREACH(path, &s->own_binds)
                add_rule(rules, /* from= */ NULL, /* entry= */ NULL, RULE_EXEC | RULE_READ_ONLY,
                         path_simplify(*path));
        STRV_FOREACH(path, &s->directories)
                add_rule(rules, /* from= */ NULL, /* entry= */ NULL, RULE_WRITABLE, path_simplify(*path));
}

/* Of two rules of one kind on one path, a bind mount wins, and otherwise the first. */
static void index_rule(MountRules *rules, const MountRule *rule) {
        void **slot = map_ensure(&rules->by_path, rule->path);
        Winners *w = *slot = *slot ?: xcalloc(1, sizeof(Winners));

        for (unsigned i = 0; i < ELEMENTSOF(w->by_kind); i++)
                if ((rule->kind & 1U << i) &&
                    (!w->by_kind[i] || (rule->kind & ~w->by_kind[i]->kind & RULE_BIND)))
                        w->by_kind[i] = rule;
}

void mount_rules_load_resolved(const Sandbox *s, MountResolver resolve, const void *userdata,
                               MountRules *ret) {
        size_t n_kept = 0;

        *ret = (MountRules){ 0 };
        add_all(ret, s);

        FOREACH_MOUNT_RULE(rule, ret) {
                rule->path = resolve ? resolve(rule, userdata) : xstrdup(rule->named);
                if (rule->path)
                        ret->items[n_kept++] = *rule;
                else
                        free(rule->named);
        }
        ret->n = n_kept;

        FOREACH_MOUNT_RULE(rule, ret)
                index_rule(ret, rule);
}

void mount_rules_load(const Sandbox *s, MountRules *ret) {
        mount_rules_load_resolved(s, /* resolve= */ NULL, /* userdata= */ NULL, ret);
}

void mount_rules_done(MountRules *rules) {
        FOREACH_MOUNT_RULE(rule, rules) {
                free(rule->named);
                free(rule->path);
        }
        map_done_with(&rules->by_path, free);
        free(TAKE(*rules).items);
}

const MountRule *mount_rules_at(const MountRules *rules, const char *path, unsigned kinds) {
        const Winners *w = map_get(&rules->by_path, path);

        for (unsigned i = 0; w && i < ELEMENTSOF(w->by_kind); i++)
                if ((kinds & 1U << i) && w->by_kind[i])
                        return w->by_kind[i];
        return NULL;
}

const MountRule *mount_rules_decide(const MountRules *rules, const char *path, unsigned kinds) {
        _cleanup_free_ char *dir = xstrdup(path);
        const MountRule *deepest = NULL;

        do {
                const MountRule *rule = mount_rules_at(rules, dir, kinds);

                if (rule && rule->kind == RULE_INACCESSIBLE)
                        return rule;
                deepest = deepest ?: rule;
        } while (dir[0] == '/' && path_to_parent(dir));
        return deepest;
}
