/* SPDX-License-Identifier: MIT */

#include "deciding-rule.h"
#include "generator/lib/basic/path.h"

/* For one path, the strongest rule of each kind. */
typedef struct Winners {
        const Rule *by_kind[__builtin_popcount(RULE_ANY)];
} Winners;

static unsigned precedence(const Rule *rule) {
        if (rule->kind & RULE_INACCESSIBLE)
                return 3;
        return rule->kind & RULE_BIND ? 2 : rule->kind & (RULE_READ_ONLY | RULE_NOEXEC) ? 1 : 0;
}

static const Rule *stronger(const Rule *a, const Rule *b) {
        return !a || (b && precedence(b) > precedence(a)) ? b : a;
}

void rule_index_load(const Sandbox *s, RuleIndex *ret) {
        RuleList list;

        rule_list_load(s, &list);
        rule_index_take(&list, ret);
}

void rule_index_take(RuleList *list, RuleIndex *ret) {
        *ret = (RuleIndex){ .list = TAKE(*list) };

        FOREACH_ARRAY(rule, ret->list.rules, ret->list.n_rules) {
                void **slot = map_ensure(&ret->by_path, rule->path);
                Winners *w = *slot = *slot ?: xcalloc(1, sizeof(Winners));

                for (unsigned i = 0; i < ELEMENTSOF(w->by_kind); i++)
                        if (rule->kind & 1U << i)
                                w->by_kind[i] = stronger(w->by_kind[i], rule);
        }
}

void rule_index_done(RuleIndex *index) {
        map_done_with(&index->by_path, free);
        rule_list_done(&index->list);
}

static const Rule *decide_at(const Winners *w, unsigned kinds) {
        const Rule *best = NULL;

        for (unsigned i = 0; w && i < ELEMENTSOF(w->by_kind); i++)
                if (kinds & 1U << i)
                        best = stronger(best, w->by_kind[i]);
        return best;
}

const Rule *rule_index_decide(const RuleIndex *index, const char *path, unsigned kinds) {
        _cleanup_free_ char *dir = xstrdup(path);
        const Rule *deepest = NULL;

        do {
                const Rule *rule = decide_at(map_get(&index->by_path, dir), kinds | RULE_INACCESSIBLE);

                if (rule && (rule->kind & RULE_INACCESSIBLE))
                        return rule;
                deepest = deepest ?: rule;
        } while (dir[0] == '/' && path_to_parent(dir));
        return deepest;
}
