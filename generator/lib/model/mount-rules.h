/* SPDX-License-Identifier: MIT */
#pragma once

#include "sandbox.h"

/* systemd turns all of a unit's mount settings into one list of paths. The deepest entry above a file
 * decides, and an entry is exempt from whatever its parents ask for. That is where both the documented
 * exceptions and the holes come from, so the rules keep the same list. */
typedef enum RuleKind {
        RULE_INACCESSIBLE = 1 << 0,
        RULE_READ_ONLY = 1 << 1,
        RULE_WRITABLE = 1 << 2, /* The manual says that it stays writable. */
        RULE_NOEXEC = 1 << 3,
        RULE_EXEC = 1 << 4,
        RULE_BIND = 1 << 5,
        RULE_TMPFS = 1 << 6,
        RULE_IMPLICIT = 1 << 7, /* An entry that systemd adds by itself, and the manual does not mention. */
        RULE_ANY = (1 << 8) - 1,
} RuleKind;

typedef struct Rule {
        char *path; /* as seen from inside, with symlinks not yet followed */
        RuleKind kind;
        const Directive *from; /* NULL for what no directive is named after */
} Rule;

typedef struct RuleList {
        Rule *rules;
        size_t n_rules;
} RuleList;

void rule_list_load(const Sandbox *s, RuleList *ret);
void rule_list_done(RuleList *list);
