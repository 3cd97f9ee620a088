/* SPDX-License-Identifier: MIT */

/* A phrase for what each kind of change allows. */

#include "cost.h"
#include "generator/lib/model/mount-rules.h"
#include "spelling.h"

#define COSTS_SHOWN_MAX 12

typedef struct Phrase {
        const char *keys;
        const char *before, *after; /* the item */
} Phrase;

static const Phrase of_allowing[] = {
        { "ReadWritePaths", "write ", "" },
        { "ExecPaths", "execute ", "" },
        { "BindPaths", "read and write the host's ", "" },
        { "BindReadOnlyPaths", "read the host's ", "" },
        { "DeviceAllow", "use the device ", "" },
        { "SystemCallFilter", "call ", "()" },
        { "SystemCallArchitectures", "make the system calls of ", "" },
        { "RestrictAddressFamilies", "open ", " sockets" },
        { "RestrictNamespaces", "create and enter ", " namespaces" },
        { "CapabilityBoundingSet AmbientCapabilities", "use ", "" },
        { "IPAddressAllow", "exchange packets with ", "" },
        { "SocketBindAllow", "bind to ", "" },
        { "RestrictNetworkInterfaces", "use the interface ", "" },
        { "RestrictFileSystems", "open files on any ", " file system" },
        { "SupplementaryGroups", "use the files of the group ", "" },
};

static const Phrase of_removing[] = {
        { "ReadOnlyPaths", "write ", "" },
        { "InaccessiblePaths TemporaryFileSystem", "reach the host's ", "" },
        { "NoExecPaths", "execute ", "" },
};

/* For a setting that is switched off. */
static const char *const of_lifting[_DIRECTIVE_MAX] = {
        [DIRECTIVE_memory_deny_write_execute] = "run code that it has written into its memory",
        [DIRECTIVE_restrict_realtime] = "ask for real-time scheduling",
        [DIRECTIVE_restrict_suid_sgid] = "create set-user-ID and set-group-ID files",
        [DIRECTIVE_lock_personality] = "change its personality, which can switch address randomisation off",
        [DIRECTIVE_protect_clock] = "set the clock, if it has CAP_SYS_TIME",
        [DIRECTIVE_protect_system] = "write the system's files, as far as their permissions allow",
        [DIRECTIVE_protect_home] = "use the home directories, as far as their permissions allow",
        [DIRECTIVE_private_tmp] = "use the host's /tmp and /var/tmp",
        [DIRECTIVE_private_devices] = "see the host's devices",
        [DIRECTIVE_protect_kernel_tunables] =
                "change the kernel's settings in /proc and /sys, if it is root",
        [DIRECTIVE_protect_kernel_modules] = "load kernel modules, if it has CAP_SYS_MODULE",
        [DIRECTIVE_protect_kernel_logs] = "use the kernel's log, as far as its privileges allow",
        [DIRECTIVE_protect_control_groups] = "change control groups, as far as their permissions allow",
        [DIRECTIVE_protect_proc] = "see other users' processes",
        [DIRECTIVE_proc_subset] = "read the files in /proc that are about the whole machine",
        [DIRECTIVE_private_network] = "use the host's network",
        [DIRECTIVE_private_ipc] = "use the host's shared memory, semaphores and message queues",
        [DIRECTIVE_private_users] = "use its capabilities on the host",
        [DIRECTIVE_private_pids] = "see the host's processes",
        [DIRECTIVE_protect_hostname] = "change the host name, if it has CAP_SYS_ADMIN",
        [DIRECTIVE_no_new_privileges] = "gain privileges from any set-user-ID or set-group-ID program",
};

static char *find_phrase(const Phrase *phrases, size_t n, const char *key, const char *item) {
        FOREACH_ARRAY(phrase, phrases, n)
                if (word_in(key, phrase->keys))
                        return xformat("%s%s%s", phrase->before, item, phrase->after);
        return NULL;
}

/* Whether other lines do what a removed entry did. */
static bool is_still_closed(const Change *change, const Sandbox *s) {
        _cleanup_(mount_rules_done) MountRules rules = { 0 };
        unsigned closing = RULE_INACCESSIBLE | RULE_TMPFS, opening = RULE_BIND;

        if (streq(change->key, "NoExecPaths"))
                closing = RULE_INACCESSIBLE | RULE_NOEXEC, opening = RULE_EXEC;
        else if (endswith(change->key, "ReadOnlyPaths"))
                closing = RULE_INACCESSIBLE | RULE_READ_ONLY, opening = RULE_WRITABLE;
        else if (!word_in(change->key, "InaccessiblePaths TemporaryFileSystem"))
                return false;

        mount_rules_load(s, &rules);

        const MountRule *rule = mount_rules_decide(&rules, change->item, closing | opening);
        return rule && (rule->kind & closing);
}

static char *describe_value(const char *key, const char *value) {
        const Directive *d = directive_find(key);

        if (directive_is_limit(d))
                return xformat("use as much as %s=%s allows", key, value);
        if (d && of_lifting[d - directives] && directive_word_is_off(d, value))
                return xstrdup(of_lifting[d - directives]);
        if (streq(key, "SystemCallErrorNumber"))
                return xstrdup("try any denied call without being killed");

        /* It only makes room for a bind mount. */
        if (streq(key, "ProtectHome") && streq(value, "tmpfs"))
                return NULL;
        return xformat(isempty(value) ? "run without %s=%s" : "do what %s=%s allows", key, value);
}

/* Completes "any process of the service can". NULL if the change gives nothing up. */
static char *describe_step(const Step *step, const Draft *after) {
        const Change *change = &step->change;
        const DirectoryKind *kind = directory_kind_find(change->key);
        const char *key = change->key;
        _cleanup_free_ char *item = shorten_for_line(change->item), *base = NULL;

        switch (change->kind) {
        case CHANGE_SET:
                return describe_value(key, item);
        case CHANGE_OPTIONAL:
                return xformat("run without %s in %s=, if it is missing at the start", item, key);
        case CHANGE_REMOVE:
                if (streq(key, "BindReadOnlyPaths") || is_still_closed(change, &after->sandbox))
                        return NULL;
                return find_phrase(of_removing, ELEMENTSOF(of_removing), key, item) ?:
                        xformat("run without %s in %s=", item, key);
        case CHANGE_DENY:
                return streq(key, "SystemCallFilter") && strchr(item, ':') ?
                        xformat("try %.*s() without being killed", (int) strcspn(item, ":"), item) :
                        NULL;
        default:
                break;
        }

        if (kind) {
                base = specifier_value(&after->context, kind->specifier);
                return xformat("write %s/%s, which systemd creates and gives to its user", base, item);
        }
        if (streq(key, "SystemCallFilter") && item[0] == '@')
                return xformat("make the calls in %s", item);
        if (streq(key, "DeviceAllow"))
                replace_string(&item,
                               xformat("%.*s (%s)", (int) strcspn(item, " "), item, step->entry.options));
        if (streq(key, "BindPaths"))
                replace_string(&item, shorten_for_line(step->entry.source));
        return find_phrase(of_allowing, ELEMENTSOF(of_allowing), key, item);
}

void report_costs(const Steps *steps, const Draft *after, Report *report) {
        _cleanup_(strv_done) Strv costs = { 0 };
        const char *key = NULL;

        FOREACH_STEP(step, steps) {
                _cleanup_free_ char *cost = describe_step(step, after);

                if (cost) {
                        strv_add_unique(&costs, cost);
                        key = key ?: step->change.key;
                }
        }
        if (costs.n == 0)
                return;

        const Strv shown = { .items = costs.items, .n = MIN(costs.n, COSTS_SHOWN_MAX) };
        _cleanup_free_ char *list = strv_join(&shown, "; ");

        if (costs.n > shown.n)
                replace_string(&list, xformat("%s; and %zu more", list, costs.n - shown.n));

        report_add(report,
                   &(Finding){ .status = STATUS_INFO,
                               .code = CODE_FIX_COST,
                               .name = CHECK_NAME_FIX,
                               .directive = key },
                   "with the fix, any process of the service can %s", list);
}
