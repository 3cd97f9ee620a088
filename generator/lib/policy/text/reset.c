/* SPDX-License-Identifier: MIT */

/* systemd takes a line of capabilities without one valid name for the empty list, which resets the set. */

#include <linux/capability.h>

#include "generator/lib/model/merge.h"
#include "generator/lib/unit/vocabulary.h"
#include "reset.h"

#define CAPABILITIES_NAMED_MAX 8

uint64_t all_capabilities(void) {
        return (UINT64_C(2) << CAP_LAST_CAP) - 1;
}

char *describe_capabilities(uint64_t set) {
        int n = 0, n_all = __builtin_popcountll(set);
        Buffer b = { 0 };

        for (; set != 0 && n < CAPABILITIES_NAMED_MAX; set &= set - 1) {
                _cleanup_free_ char *name = capability_name(__builtin_ctzll(set));

                buffer_addf(&b, "%s%s", n++ > 0 ? ", " : "", name);
        }
        if (n < n_all)
                buffer_addf(&b, " and %d more", n_all - n);
        return buffer_finish(&b);
}

/* The set that the lines before this one come to. */
static uint64_t set_before(const Lint *lint, const Declaration *whole, const Assignment *end) {
        Declaration part = { .directive = whole->directive,
                             .assignments = whole->assignments,
                             .n_assignments = (size_t) (end - whole->assignments) };
        _cleanup_(sandbox_done) Sandbox s = { 0 };

        if (part.n_assignments == 0)
                return whole->directive->zero_is_off ? 0 : UINT64_MAX;

        FOREACH_ASSIGNMENT(a, &part)
                if (a->value.replaces)
                        part.start = (size_t) (a - part.assignments);
        part.last = end - 1;

        sandbox_init(&s, lint->unit.scope, lint->unit.version);
        setting_merge(&s, &part, s.settings);
        return s.settings->number;
}

char *describe_reset(const Lint *lint, const Declaration *declaration, const Assignment *a) {
        const Assignment *end = declaration->assignments + declaration->n_assignments;

        if (declaration->directive->syntax != SYNTAX_CAPABILITIES || !a->value.replaces ||
            a != declaration->assignments + declaration->start)
                return NULL;

        /* Several such lines in a row are one reset. */
        const Assignment *first = a;
        while (first > declaration->assignments && first[-1].value.replaces &&
               first[-1].value.n_rejections > 0)
                first--;

        /* What a later line adds or takes away is not this one's doing. */
        uint64_t before = set_before(lint, declaration, first),
                 changed = (before ^ set_before(lint, declaration, a + 1)) &
                (before ^ set_before(lint, declaration, end)) & all_capabilities();
        if (changed == 0)
                return NULL;

        _cleanup_free_ char *names = describe_capabilities(changed);
        return xformat("; with no valid name left, the line resets the set, so %s %s %s", names,
                       changed & (changed - 1) ? "are" : "is",
                       !a->value.inverted                          ? "lost" :
                               declaration->directive->zero_is_off ? "granted" :
                                                                     "back");
}
