/* SPDX-License-Identifier: MIT */

/* Each path that a unit names is a mount, which can be neither crossed by a rename nor replaced. */

#include "deny.h"
#include "generator/lib/basic/path.h"
#include "grants.h"
#include "rules.h"
#include "unconfined.h"

/* The rule whose mount a path is on. systemd makes none for a grant directly within another. */
static const MountRule *mount_of(const Access *a, const char *path) {
        const MountRule *rule = mount_rules_decide(&a->rules, path, RULE_ANY & ~RULE_IMPLICIT);
        _cleanup_free_ char *parent = rule ? xstrdup(rule->path) : NULL;

        while (rule_is_from(rule, DIRECTIVE_read_write_paths) && path_to_parent(parent)) {
                const MountRule *above = mount_rules_decide(&a->rules, parent, RULE_ANY & ~RULE_IMPLICIT);

                if (!rule_is_from(above, DIRECTIVE_read_write_paths))
                        break;
                rule = above;
        }
        return rule;
}

static bool share_mount_on_host(const Access *a, const char *x, const char *y) {
        _cleanup_(answer_done) Answer first = ask(a->blame->outside, ASK_MOUNT, x),
                                      second = ask(a->blame->outside, ASK_MOUNT, y);

        return first.result >= 0 && second.result >= 0 && first.soft == second.soft;
}

static void blame_crossing(const Access *a) {
        const Target *from = a->targets, *to = from + 1;
        const MountRule *x = mount_of(a, a->event->act == ACT_LINK ? from->path : from->directory),
                        *y = mount_of(a, to->directory);
        _cleanup_free_ char *common = xstrdup(to->directory);

        if (x == y ||
            !share_mount_on_host(a, from->directory_on_host ?: from->directory,
                                 to->directory_on_host ?: to->directory))
                return;

        while (!path_below(from->directory, common))
                (void) path_to_parent(common);

        /* A mount that holds both directories is not in the way. */
        const MountRule *between[2] = { x && !path_below(common, x->path) ? x : NULL,
                                        y && !path_below(common, y->path) ? y : NULL };
        const MountRule *culprit = NULL;
        bool are_grants = true;

        FOREACH_ELEMENT(rule, between)
                if (*rule && (!culprit || !rule_is_from(*rule, DIRECTIVE_read_write_paths))) {
                        culprit = *rule;
                        are_grants = are_grants && rule_is_from(*rule, DIRECTIVE_read_write_paths);
                }
        if (!culprit)
                return;

        Denial *denial = deny_by_rule(a, to, CODE_DENIED_MOVE, culprit);
        if (are_grants && !streq(common, "/")) {
                FOREACH_ELEMENT(rule, between)
                        if (*rule)
                                grant_lift(a, denial, *rule);
                grant_write(a, denial, common, /* lifted= */ NULL);
        } else if (rule_is_from(culprit, DIRECTIVE_private_tmp) && !(x && y) && !a->sandbox->dynamic_user.on)
                grant_lift(a, denial, culprit);
        else
                denial->advice =
                        xformat("Have the service keep both files on one side of %s, which is a mount "
                                "of its own in the sandbox.",
                                culprit->path);
}

static void blame_busy(const Access *a) {
        FOREACH_ARRAY(t, a->targets, a->n_targets) {
                const MountRule *rule = mount_rules_at(&a->rules, t->path, RULE_ANY & ~RULE_IMPLICIT);

                if (!rule || !share_mount_on_host(a, t->path, t->directory))
                        continue;

                Denial *denial = deny_by_rule(a, t, CODE_DENIED_MOVE, rule);
                denial_explain(denial, "it is a mount point in the sandbox");
                if (rule->entry && rule->from->syntax == SYNTAX_PATHS) {
                        grant_lift(a, denial, rule);
                        grant_write(a, denial, t->directory, /* lifted= */ NULL);
                } else
                        denial->advice = xformat("Name the directory of %s in the unit instead, or have the "
                                                 "service leave it in place.",
                                                 rule->path);
                return;
        }
}

void blame_mount_point(const Access *a) {
        const Event *e = a->event;

        if (e->error == EXDEV && a->n_targets == 2 && access_may_work_unconfined(a))
                blame_crossing(a);
        if (e->error == EBUSY && (e->act == ACT_RENAME || e->act == ACT_REMOVE) &&
            access_may_work_unconfined(a))
                blame_busy(a);
}
