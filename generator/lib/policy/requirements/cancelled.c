/* SPDX-License-Identifier: MIT */

/* Looks for whole trees, address families, ports and devices that an exception opens again. */

#include <sys/socket.h>

#include "cancelled.h"
#include "generator/lib/basic/path.h"
#include "levels.h"
#include "spans.h"

#define EVERYTHING (~0U)
#define WHOLE_TREE "a whole tree"

typedef struct Tree {
        DirectiveId protected_by;
        unsigned level;
        const char *path;
} Tree;

/* Parents come first. What lies deeper than these is an exception that a service may well need. */
static const Tree trees[] = {
        { DIRECTIVE_protect_system, PROTECTS_USR, "/usr" },
        { DIRECTIVE_protect_system, PROTECTS_USR, "/usr/bin" },
        { DIRECTIVE_protect_system, PROTECTS_USR, "/usr/sbin" },
        { DIRECTIVE_protect_system, PROTECTS_USR, "/usr/lib" },
        { DIRECTIVE_protect_system, PROTECTS_USR, "/bin" },
        { DIRECTIVE_protect_system, PROTECTS_USR, "/sbin" },
        { DIRECTIVE_protect_system, PROTECTS_USR, "/lib" },
        { DIRECTIVE_protect_system, PROTECTS_USR, "/boot" },
        { DIRECTIVE_protect_system, PROTECTS_ETC, "/etc" },
        { DIRECTIVE_protect_system, PROTECTS_REST, "/var" },
        { DIRECTIVE_protect_home, HOME_READ_ONLY, "/home" },
        { DIRECTIVE_protect_home, HOME_READ_ONLY, "/root" },
        { DIRECTIVE_private_tmp, 1, "/tmp" },
        { DIRECTIVE_private_tmp, 1, "/var/tmp" },
        { DIRECTIVE_protect_kernel_tunables, 1, "/proc/sys" },
        { DIRECTIVE_protect_kernel_tunables, 1, "/sys" },
        { DIRECTIVE_protect_control_groups, 1, "/sys/fs/cgroup" },
};

static void add(Cancellations *cancellations, Cancellation cancellation) {
        /* One entry is one finding, however many trees it opens. */
        FOREACH_ARRAY(known, cancellations->items, cancellations->n)
                if (cancellation.item && known->directive == cancellation.directive &&
                    known->by == cancellation.by && streq(known->item, cancellation.item)) {
                        known->lost |= cancellation.lost;
                        return;
                }
        ARRAY_APPEND(cancellations->items, cancellations->n, cancellation);
}

static bool covers(const char *dir, const char *path) {
        _cleanup_free_ char *simplified = path_simplify(dir);

        return dir[0] == '/' && path_below(path, simplified);
}

/* The source of a bind is the host's, wherever it is put. */
static void find_binds(const Sandbox *s, const Tree *tree, DirectiveId by, unsigned lost,
                       Cancellations *cancellations) {
        FOREACH_ENTRY(entry, s->settings + by)
                if (covers(entry->source, tree->path))
                        add(cancellations,
                            (Cancellation){ .directive = directives + tree->protected_by,
                                            .lost = lost,
                                            .by = directives + by,
                                            .item = entry->source,
                                            .what = WHOLE_TREE,
                                            .path = entry->source });
}

static void find_grants(const MountRules *rules, const Tree *tree, DirectiveId victim,
                        Cancellations *cancellations) {
        const MountRule *rule =
                mount_rules_decide(rules, tree->path, RULE_INACCESSIBLE | RULE_READ_ONLY | RULE_WRITABLE);

        if (!rule || rule->from != directives + DIRECTIVE_read_write_paths)
                return;

        FOREACH_MOUNT_RULE(grant, rules)
                if (grant->from == rule->from && streq(grant->path, rule->path))
                        add(cancellations,
                            (Cancellation){ .directive = directives + victim,
                                            .lost = victim == tree->protected_by ? tree->level : EVERYTHING,
                                            .by = grant->from,
                                            .item = grant->entry->path,
                                            .what = WHOLE_TREE,
                                            .path = grant->entry->path });
}

static bool is_read_only_by_path(const MountRules *rules, const char *path) {
        FOREACH_MOUNT_RULE(rule, rules)
                if (rule->from == directives + DIRECTIVE_read_only_paths && path_below(path, rule->path))
                        return true;
        return false;
}

static void find_trees(const Sandbox *s, const MountRules *rules, Cancellations *cancellations) {
        if (s->read_write_paths.n_entries + s->bind_paths.n_entries + s->bind_read_only_paths.n_entries == 0)
                return;

        FOREACH_ELEMENT(tree, trees) {
                const Setting *setting = s->settings + tree->protected_by;
                unsigned level = setting->on ? level_of(directives + tree->protected_by, setting->word) : 0;
                bool home = tree->protected_by == DIRECTIVE_protect_home;

                if (!(level & tree->level)) {
                        if (tree->protected_by == DIRECTIVE_protect_system &&
                            is_read_only_by_path(rules, tree->path))
                                find_grants(rules, tree, DIRECTIVE_read_only_paths, cancellations);
                        continue;
                }

                if (tree->protected_by == DIRECTIVE_protect_system)
                        find_grants(rules, tree, tree->protected_by, cancellations);
                find_binds(s, tree, DIRECTIVE_bind_paths, tree->level, cancellations);
                if (home && (level & HOME_HIDDEN))
                        find_binds(s, tree, DIRECTIVE_bind_read_only_paths, HOME_HIDDEN, cancellations);
        }
}

static void add_whole(Cancellations *cancellations, DirectiveId victim, DirectiveId by, const char *item,
                      const char *what) {
        add(cancellations,
            (Cancellation){ .directive = directives + victim,
                            .lost = EVERYTHING,
                            .by = directives + by,
                            .item = item,
                            .what = what });
}

static bool allows_all_denied(const Sandbox *s, const Spans *allowed, unsigned family) {
        bool any = false;

        FOREACH_ARRAY(denied, s->ip_address_deny.prefixes, s->ip_address_deny.n_prefixes) {
                if (denied->family != family)
                        continue;
                if (!spans_cover_prefix(allowed, denied))
                        return false;
                any = true;
        }
        return any;
}

static void find_addresses(const Sandbox *s, Cancellations *cancellations) {
        _cleanup_(spans_done) Spans allowed = { 0 };

        spans_load(&s->ip_address_allow, &allowed);

        bool v4 = allows_all_denied(s, &allowed, AF_INET), v6 = allows_all_denied(s, &allowed, AF_INET6);
        if (v4 || v6)
                add_whole(cancellations, DIRECTIVE_ip_address_deny, DIRECTIVE_ip_address_allow,
                          /* item= */ NULL,
                          !v6         ? "every IPv4 address" :
                                  !v4 ? "every IPv6 address" :
                                        "every address");
}

static void find_ports(const Sandbox *s, Cancellations *cancellations) {
        _cleanup_(spans_done) Spans allowed = { 0 };

        spans_load(&s->socket_bind_allow, &allowed);
        FOREACH_ARRAY(denied, s->socket_bind_deny.ports, s->socket_bind_deny.n_ports)
                if (!spans_cover_ports(&allowed, denied))
                        return;

        if (s->socket_bind_deny.n_ports > 0 && !s->socket_bind_deny.unknown)
                add_whole(cancellations, DIRECTIVE_socket_bind_deny, DIRECTIVE_socket_bind_allow,
                          /* item= */ NULL, "every port");
}

void cancellations_find(const Sandbox *s, const MountRules *rules, Cancellations *ret) {
        *ret = (Cancellations){ 0 };

        find_trees(s, rules, ret);
        find_addresses(s, ret);
        find_ports(s, ret);

        FOREACH_ENTRY(entry, &s->device_allow)
                if (s->device_policy.on && STR_IN_SET(entry->path, "char-*", "block-*"))
                        add_whole(ret, DIRECTIVE_device_policy, DIRECTIVE_device_allow, entry->path,
                                  "every device of a kind");
}

void cancellations_done(Cancellations *cancellations) {
        free(TAKE(*cancellations).items);
}
