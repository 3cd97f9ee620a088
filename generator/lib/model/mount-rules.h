/* SPDX-License-Identifier: MIT */

/* A sandbox's mount settings as one list of paths, and which of them decides a path. */

#pragma once

#include "generator/lib/basic/map.h"
#include "sandbox.h"

/* On one path, the earlier kind wins. */
typedef enum RuleKind {
        RULE_INACCESSIBLE = 1 << 0,
        RULE_READ_ONLY = 1 << 1,
        RULE_NOEXEC = 1 << 2,
        RULE_BIND = 1 << 3,     /* or an image. It is RULE_READ_ONLY or RULE_WRITABLE too. */
        RULE_WRITABLE = 1 << 4, /* Exempt from a read-only parent. A tmpfs may still have the option "ro". */
        RULE_EXEC = 1 << 5,
        RULE_TMPFS = 1 << 6,
        RULE_IMPLICIT = 1 << 7, /* An entry that systemd adds by itself, and the manual does not mention. */
        RULE_ANY = (1 << 8) - 1,
} RuleKind;

/* Those that put other files in the place of the host's. */
#define RULE_REPLACES (RULE_BIND | RULE_TMPFS)

/* systemd leaves each rule's path out of what it does to a parent. That is where both the documented
 * exceptions and the holes come from. */
typedef struct MountRule {
        char *named; /* as the unit or systemd names it, seen from inside */
        char *path;  /* what a resolver made of that, or else the same */
        RuleKind kind;
        const Directive
                *from;      /* NULL for StateDirectory= and its like, MountAPIVFS=, and the gate's binds */
        const Entry *entry; /* NULL for a path that a switch such as ProtectSystem= stands for */
} MountRule;

/* It points into the Sandbox, which must outlast it. */
typedef struct MountRules {
        MountRule *items;
        size_t n;
        Map by_path;
} MountRules;

#define FOREACH_MOUNT_RULE(rule, rules) FOREACH_ARRAY(rule, (rules)->items, (rules)->n)

/* Returns where rule->named leads, allocated, or NULL to leave the rule out. */
typedef char *(*MountResolver)(const MountRule *rule, const void *userdata);

/* The first goes by the names alone, and follows no symlink. */
void mount_rules_load(const Sandbox *s, MountRules *ret);
void mount_rules_load_resolved(const Sandbox *s, MountResolver resolve, const void *userdata,
                               MountRules *ret);
void mount_rules_done(MountRules *rules);

/* Of the rules of these kinds, the one that decides a simplified absolute path, or NULL. That is the deepest
 * on or above it, except that an inaccessible path decides all below it. The kinds are the question:
 *
 *     May it be written?    RULE_INACCESSIBLE | RULE_READ_ONLY | RULE_WRITABLE | RULE_TMPFS | RULE_IMPLICIT
 *     May it be executed?   RULE_INACCESSIBLE | RULE_NOEXEC | RULE_EXEC
 *     Is it the host's?     RULE_INACCESSIBLE | RULE_REPLACES */
const MountRule *mount_rules_decide(const MountRules *rules, const char *path, unsigned kinds);

/* The same among the rules on that very path. */
const MountRule *mount_rules_at(const MountRules *rules, const char *path, unsigned kinds);
