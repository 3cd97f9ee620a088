/* SPDX-License-Identifier: MIT */

#include "hollow.h"
#include "deciding-rule.h"
#include "generator/basic/path.h"
#include "levels.h"

#define EVERYTHING (~0U)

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
        { DIRECTIVE_protect_system, PROTECTS_USR, "/boot" },
        { DIRECTIVE_protect_system, PROTECTS_ETC, "/etc" },
        { DIRECTIVE_protect_system, PROTECTS_REST, "/var" },
        { DIRECTIVE_protect_home, HOME_READ_ONLY, "/home" },
        { DIRECTIVE_protect_home, HOME_READ_ONLY, "/root" },
        { DIRECTIVE_private_tmp, 1, "/tmp" },
};

static void add(Hollows *hollows, Hollow hollow) {
        /* One entry is one finding, however many trees it opens. */
        FOREACH_ARRAY(known, hollows->items, hollows->n)
                if (known->directive == hollow.directive && known->by == hollow.by &&
                    streq(known->item, hollow.item)) {
                        known->lost |= hollow.lost;
                        return;
                }
        ARRAY_APPEND(hollows->items, hollows->n, hollow);
}

static bool covers(const char *dir, const char *path) {
        _cleanup_free_ char *simplified = path_simplify(dir);

        return dir[0] == '/' && path_below(path, simplified);
}

/* The source of a bind is the host's, wherever it is put. */
static void find_binds(const Sandbox *s, const Tree *tree, DirectiveId by, unsigned lost, Hollows *hollows) {
        FOREACH_ENTRY(entry, s->settings + by)
                if (covers(entry->source, tree->path))
                        add(hollows,
                            (Hollow){ .directive = directives + tree->protected_by,
                                      .lost = lost,
                                      .by = directives + by,
                                      .item = entry->source,
                                      .path = entry->source });
}

static void find_grants(const Sandbox *s, const RuleList *rules, const Tree *tree, DirectiveId victim,
                        Hollows *hollows) {
        const Rule *rule = rule_list_decide(rules, tree->path, RULE_READ_ONLY | RULE_WRITABLE);

        if (!rule || rule->from != directives + DIRECTIVE_read_write_paths)
                return;

        FOREACH_ENTRY(entry, &s->read_write_paths) {
                _cleanup_free_ char *path = sandbox_locate(s, entry);

                if (path && streq(path, rule->path))
                        add(hollows,
                            (Hollow){ .directive = directives + victim,
                                      .lost = victim == tree->protected_by ? tree->level : EVERYTHING,
                                      .by = rule->from,
                                      .item = entry->path,
                                      .path = entry->path });
        }
}

static bool is_read_only_by_path(const RuleList *rules, const char *path) {
        FOREACH_ARRAY(rule, rules->rules, rules->n_rules)
                if (rule->from == directives + DIRECTIVE_read_only_paths && path_below(path, rule->path))
                        return true;
        return false;
}

static void find_trees(const Sandbox *s, Hollows *hollows) {
        _cleanup_(rule_list_done) RuleList rules = { 0 };

        if (s->read_write_paths.n_entries + s->bind_paths.n_entries + s->bind_read_only_paths.n_entries == 0)
                return;

        rule_list_load(s, &rules);
        FOREACH_ELEMENT(tree, trees) {
                const Setting *setting = s->settings + tree->protected_by;
                unsigned level = setting->on ? level_of(directives + tree->protected_by, setting->word) : 0;
                bool home = tree->protected_by == DIRECTIVE_protect_home;

                if (!(level & tree->level)) {
                        if (tree->protected_by == DIRECTIVE_protect_system &&
                            is_read_only_by_path(&rules, tree->path))
                                find_grants(s, &rules, tree, DIRECTIVE_read_only_paths, hollows);
                        continue;
                }

                if (tree->protected_by == DIRECTIVE_protect_system)
                        find_grants(s, &rules, tree, tree->protected_by, hollows);
                find_binds(s, tree, DIRECTIVE_bind_paths, tree->level, hollows);
                if (home && (level & HOME_HIDDEN))
                        find_binds(s, tree, DIRECTIVE_bind_read_only_paths, HOME_HIDDEN, hollows);
        }
}

static void add_whole(Hollows *hollows, DirectiveId victim, DirectiveId by, const char *item) {
        add(hollows,
            (Hollow){ .directive = directives + victim,
                      .lost = EVERYTHING,
                      .by = directives + by,
                      .item = item });
}

void hollows_find(const Sandbox *s, Hollows *ret) {
        *ret = (Hollows){ 0 };
        find_trees(s, ret);

        /* An allow list always wins. */
        FOREACH_ARRAY(allowed, s->ip_address_allow.prefixes, s->ip_address_allow.n_prefixes)
                FOREACH_ARRAY(denied, s->ip_address_deny.prefixes, s->ip_address_deny.n_prefixes)
                        if (allowed->length == 0 && allowed->family == denied->family)
                                add_whole(ret, DIRECTIVE_ip_address_deny, DIRECTIVE_ip_address_allow, "any");

        FOREACH_ARRAY(rule, s->socket_bind_allow.ports, s->socket_bind_allow.n_ports)
                if (s->socket_bind_deny.on && rule->family == 0 && rule->protocol == 0 && rule->n_ports == 0)
                        add_whole(ret, DIRECTIVE_socket_bind_deny, DIRECTIVE_socket_bind_allow, "any");

        FOREACH_ENTRY(entry, &s->device_allow)
                if (s->device_policy.on && STR_IN_SET(entry->path, "char-*", "block-*"))
                        add_whole(ret, DIRECTIVE_device_policy, DIRECTIVE_device_allow, entry->path);
}

void hollows_done(Hollows *hollows) {
        free(TAKE(*hollows).items);
}
