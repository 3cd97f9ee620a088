/* SPDX-License-Identifier: MIT */
#pragma once

#include "generator/model/mount-rules.h"

/* The rule of one of these kinds that decides on a path, going by the names alone, or NULL. An inaccessible
 * path decides on all below it, whatever the kinds are. */
const Rule *rule_list_decide(const RuleList *list, const char *path, unsigned kinds);
