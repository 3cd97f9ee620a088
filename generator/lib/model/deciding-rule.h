/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/lib/basic/map.h"
#include "mount-rules.h"

/* A sandbox's mount rules by their paths, so that a question costs the depth of its path. */
typedef struct RuleIndex {
        RuleList list;
        Map by_path;
} RuleIndex;

void rule_index_load(const Sandbox *s, RuleIndex *ret);
void rule_index_take(RuleList *list, RuleIndex *ret);
void rule_index_done(RuleIndex *index);

/* The rule of one of these kinds that decides on an absolute path, going by the names alone, or NULL. An
 * inaccessible path decides on all below it, whatever the kinds are. */
const Rule *rule_index_decide(const RuleIndex *index, const char *path, unsigned kinds);
