/* SPDX-License-Identifier: MIT */

/* NoExecPaths= and ExecPaths=. */

#include "generator/lib/basic/path.h"
#include "index.h"
#include "path-entries.h"
#include "probe/rules/conflicts.h"

static void judge_executable_submount(Check *c, const Covered *entry, const Mount *m) {
        const MountRule *decisive =
                mount_rules_decide(&c->tree->rules, m->path, RULE_INACCESSIBLE | RULE_NOEXEC | RULE_EXEC);
        const MountRule *nearest = mount_rules_decide(&c->tree->rules, m->path, RULE_ANY);

        /* ExecPaths= grants it, or a deeper entry answers for it. */
        if (!decisive || !nearest || !streq(decisive->path, entry->place.path) || mount_is_kernel_api(m) ||
            mount_is_inaccessible(m))
                return;

        bool own_entry = !streq(nearest->path, decisive->path);
        _cleanup_free_ char *fix = advise_on_executable_mount(c->sandbox, m->path);

        /* It need not be writable: what is on it can be run. */
        if (c->evidence->running && !own_entry && !mount_is_self_bind(m) && !path_below(m->path, "/run")) {
                report_late_mount(c, m, "executable");
                return;
        }

        if (m->read_only) {
                /* systemd's own small mounts, such as the journal's sockets, hold no programs. */
                if (own_entry && streq(nearest->path, m->path))
                        check_warn(c, CODE_STAYS_EXECUTABLE, fix,
                                   "%s is read-only but stays executable: systemd skips it for having a "
                                   "mount of its own",
                                   m->path);
        } else if (!service_can_write(c->tree, m->path))
                return;
        else if (own_entry || mount_is_self_bind(m))
                fail_stays_executable(c, m->path);
        else if (c->evidence->running)
                report_late_mount(c, m, "both writable and executable");
        else
                check_warn(c, CODE_LATE_MOUNT, fix,
                           "%s is both writable and executable: it was mounted late, or refused the remount",
                           m->path);
}

static Outcome test_no_exec(Check *c, const Covered *entry) {
        const Place *place = &entry->place;
        size_t n;

        if (place_is_masked(c->tree, place))
                return OUTCOME_HOLDS_ANYWAY;
        if (!entry_has_flags(c, entry))
                return OUTCOME_NOTHING;
        if (!place->noexec)
                return entry_fail(c, entry, "executable");

        const Mount *below = mount_table_below(&c->tree->mounts, place->path, &n);
        FOREACH_ARRAY(m, below, n)
                if (!m->noexec) {
                        c->path = m->path;
                        judge_executable_submount(c, entry, m);
                }
        c->path = entry->path;

        /* A rule's own mount does not come from the directory under it on the host. */
        const MountRule *replaced =
                mount_rules_decide(&c->tree->rules, place->path, RULE_REPLACES | RULE_WRITABLE);
        bool same_as_host = !replaced || place_is_hosts(place);
        return same_as_host && place->host->noexec ? OUTCOME_HOLDS_ANYWAY : OUTCOME_HOLDS;
}

void check_no_exec_paths(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_listed_paths(c, test_no_exec, &tally);
        tally_report_subtrees(c, &tally, "not executable");
}

static Outcome test_executable(Check *c, const Covered *entry) {
        const Place *place = &entry->place;

        if (entry->optional &&
            (place_is_absent(place) || (place->error < 0 && !host_path_exists(place->host))))
                warn_if_absent(c, entry);
        else if (grant_is_taken_away(c, entry->path, place))
                return OUTCOME_NOTHING;
        else if (place_is_absent(place))
                return entry_fail(c, entry, "not there");
        else if (place->flags_error < 0)
                check_unverified(c, place->flags_error, "cannot read the mount flags of %s", entry->path);
        else if (!place->noexec)
                return OUTCOME_HOLDS;
        else if (entry->dropped || entry->optional || (c->evidence->running && !place->is_mount_point))
                return entry_fail(c, entry, "not executable");
        else
                check_fail(c, CODE_GRANT_LOST,
                           "Remove other settings on the very same path, or name a directory further down.",
                           "%s is granted, but not executable", entry->path);
        return OUTCOME_NOTHING;
}

void check_exec_paths(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_listed_paths(c, test_executable, &tally);
        tally_report(c, &tally, "executable");
}
