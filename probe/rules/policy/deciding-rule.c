/* SPDX-License-Identifier: MIT */

#include "deciding-rule.h"
#include "generator/basic/path.h"

/* Among the rules for one path. */
static unsigned precedence(const Rule *rule) {
        return rule->kind & RULE_BIND ? 2 : rule->kind & (RULE_READ_ONLY | RULE_NOEXEC) ? 1 : 0;
}

const Rule *rule_list_decide(const RuleList *list, const char *path, unsigned kinds) {
        const Rule *best = NULL;

        FOREACH_ARRAY(rule, list->rules, list->n_rules) {
                if (!path_below(path, rule->path))
                        continue;
                if (rule->kind & RULE_INACCESSIBLE)
                        return rule;
                if ((rule->kind & kinds) &&
                    (!best ||
                     (CMP(strlen(rule->path), strlen(best->path)) ?:
                              CMP(precedence(rule), precedence(best))) > 0))
                        best = rule;
        }
        return best;
}
