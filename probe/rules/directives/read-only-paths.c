/* SPDX-License-Identifier: MIT */

/* ProtectSystem=, ReadOnlyPaths= and ReadWritePaths=. */

/* The evidence is the mount's flag: EACCES would prove nothing, and a write would leave traces. */

#include <linux/capability.h>

#include "generator/lib/basic/path.h"
#include "index.h"
#include "path-entries.h"

/* The mounts below a read-only path that systemd leaves writable by itself, by the fix that they need. */
typedef struct Exempt {
        Strv homes;
        Strv others;
        Strv usual;
} Exempt;

static void exempt_done(Exempt *exempt) {
        strv_done(&exempt->homes);
        strv_done(&exempt->others);
        strv_done(&exempt->usual);
}

/* Every strict unit leaves these writable: scratch space like /dev/shm, and two mounts of a container's. */
static bool is_usually_writable(const Check *c, const char *path) {
        return streq(path, "/run/lock") ||
                (!isempty(c->host->container) &&
                 STR_IN_SET(path, "/run/host/unix-export", "/sys/fs/fuse/connections"));
}

static void exempt_add(Exempt *exempt, const MountRule *rule, const Mount *m) {
        Strv *group = rule->from == directives + DIRECTIVE_protect_system ? &exempt->homes : &exempt->others;

        /* The mounts come in order, and the fix for one covers those below it. */
        if (group->n == 0 || !path_below(m->path, group->items[group->n - 1]))
                strv_add(group, m->path);
}

static void report_exempt_group(Check *c, const Strv *paths, const char *fix) {
        _cleanup_free_ char *names = strv_join(paths, ", ");

        if (paths->n == 0)
                return;

        c->path = paths->items[0];
        check_warn(c, CODE_STAYS_WRITABLE, fix,
                   "%s %s writable: systemd exempts what has a mount of its own in the sandbox", names,
                   paths->n > 1 ? "stay" : "stays");
}

static void report_exempt(Check *c, const Exempt *exempt) {
        _cleanup_free_ char *paths = strv_join(&exempt->others, " "),
                            *fix = xformat(
                                    "Add ReadOnlyPaths=%s. The service can then write there only in its "
                                    "RuntimeDirectory= and ReadWritePaths=.",
                                    paths);

        report_exempt_group(
                c, &exempt->homes,
                "Add ProtectHome=read-only, and ReadWritePaths= for what the service writes there.");
        report_exempt_group(c, &exempt->others, fix);

        STRV_FOREACH(path, &exempt->usual)
                report_cite(c->run->report,
                            &(Citation){ .sandbox = c->sandbox, .directive = c->directive, .path = *path },
                            &(Finding){ .status = STATUS_INFO, .code = CODE_STAYS_WRITABLE },
                            "%s stays writable, as in every such unit, unless ReadOnlyPaths= names it",
                            *path);
}

static void judge_writable_submount(Check *c, const Covered *entry, const Mount *m, Exempt *exempt) {
        const MountRule *rule = mount_rules_decide(&c->tree->rules, m->path, RULE_ANY);

        const MountRule *decisive = mount_rules_decide(
                &c->tree->rules, m->path, RULE_INACCESSIBLE | RULE_READ_ONLY | RULE_WRITABLE | RULE_TMPFS);

        /* Documented exceptions, and subtrees that another entry answers for. */
        if (!rule || (decisive && !path_below(entry->place.path, decisive->path)))
                return;

        /* systemd keeps these files writable for the service's pressure watches. */
        if (STR_IN_SET(path_basename(m->path), "memory.pressure", "cpu.pressure", "io.pressure"))
                return;

        bool own_entry = !streq(rule->path, entry->place.path);
        if (!own_entry && mount_is_self_bind(m) && !mount_may_block(m) &&
            c->sandbox->version <= KNOWN_SYSTEMD_VERSION) {
                check_fail(c, CODE_OVERRIDDEN, "Remove the setting that makes it writable.",
                           "%s is writable, although %s is read-only", m->path, entry->path);
                return;
        }

        bool automount = streq(m->type, "autofs");
        bool late = c->evidence->running && !own_entry && !mount_is_kernel_api(m);

        if (automount ? process_uid(c) != 0 : !service_can_write(c->tree, m->path)) {
                /* What is mounted below /run, such as a user's runtime directory, belongs to others. */
                if (late && !path_below(m->path, "/run"))
                        check_warn(c, CODE_LATE_MOUNT, "Restart the service.",
                                   "%s was mounted after the start, and only file permissions keep the "
                                   "service from writing there",
                                   m->path);
                return;
        }
        if (late) {
                report_late_mount(c, m, "writable");
                return;
        }

        if (!automount && is_usually_writable(c, m->path)) {
                strv_add_unique(&exempt->usual, m->path);
                return;
        }
        if (own_entry && !automount) {
                exempt_add(exempt, rule, m);
                return;
        }

        _cleanup_free_ char *fix = own_entry && rule->from == directives + DIRECTIVE_protect_system ?
                xstrdup("Add ProtectHome=yes, unless the service uses home directories.") :
                automount ? xformat("Add InaccessiblePaths=%s, unless the service uses it.", m->path) :
                            xformat("Add ReadOnlyPaths=%s, unless the service writes there.", m->path);

        if (automount)
                check_warn(c, CODE_LATE_MOUNT, fix,
                           "%s is an automount, and will be writable once it is mounted", m->path);
        else
                check_warn(c, CODE_LATE_MOUNT, fix,
                           "%s stays writable: it was mounted late, or refused the remount", m->path);
}

/* Whether systemd leaves the entry writable in a correctly written unit. If so, and the service could use
 * it, warns. */
static bool is_implicit_exception(Check *c, const Covered *entry) {
        const Place *place = &entry->place;
        const MountRules *rules = &c->tree->rules;
        bool privileged = process_uid(c) == 0 || process_has_capability(c, CAP_DAC_OVERRIDE);

        if (!mount_rules_at(rules, place->path, RULE_ANY) || !place->is_mount_point || entry->dropped ||
            c->tree->own_namespace <= 0)
                return false;

        if (streq(place->path, "/sys/fs/bpf") && mount_rules_at(rules, place->path, RULE_WRITABLE))
                return c->sandbox->private_bpf.on;

        if (streq(place->path, "/sys") && !entry->listed) {
                if (privileged)
                        check_warn(c, CODE_STAYS_WRITABLE,
                                   "Add BindReadOnlyPaths=/sys, unless the service writes there.",
                                   "/sys stays writable: newer managers skip it when they find it mounted "
                                   "already");
        } else if (streq(place->mount->type, "autofs") ||
                   (place->mount->covers_read_only && !mount_rules_at(rules, place->path, RULE_BIND))) {
                if (c->evidence->running && !mount_is_kernel_api(place->mount) &&
                    service_can_write(c->tree, place->path))
                        report_late_mount(c, place->mount, "writable");
                else if (privileged || service_can_write(c->tree, place->path) ||
                         (c->evidence->running && !mount_is_kernel_api(place->mount)))
                        check_warn(
                                c, CODE_LATE_MOUNT, "Order the service after that mount.",
                                "%s stays writable: its file system is mounted after the sandbox is built",
                                entry->path);
        } else
                return false;
        return true;
}

Outcome test_read_only(Check *c, const Covered *entry) {
        _cleanup_(exempt_done) Exempt exempt = { 0 };
        const Place *place = &entry->place;
        size_t n;

        if (place_is_masked(c->tree, place))
                return OUTCOME_HOLDS_ANYWAY;
        if (!entry_has_flags(c, entry))
                return OUTCOME_NOTHING;
        if (!place->read_only)
                return is_implicit_exception(c, entry) ? OUTCOME_NOTHING : entry_fail(c, entry, "writable");

        const Mount *below = mount_table_below(&c->tree->mounts, place->path, &n);
        FOREACH_ARRAY(m, below, n)
                if (!m->read_only) {
                        c->path = m->path;
                        judge_writable_submount(c, entry, m, &exempt);
                }
        report_exempt(c, &exempt);
        c->path = entry->path;

        /* Early at boot the root file system is read-only, but only a mount namespace keeps it so. */
        if (c->tree->own_namespace == 0 && !place->host->read_only)
                return entry_fail(c, entry,
                                  "read-only for now, but not in a mount namespace of the service's own");

        return place->host->read_only || (place->mount && place->mount->file_system_read_only) ?
                OUTCOME_HOLDS_ANYWAY :
                OUTCOME_HOLDS;
}

static bool is_writable(const Check *c, const Place *place) {
        return !place->read_only && service_can_write(c->tree, place->path);
}

static void report_read_only(Check *c, const Tally *tally) {
        tally_report_subtrees(c, tally, "read-only");
        warn_of_second_paths(c, RULE_READ_ONLY, is_writable);
}

void check_read_only_paths(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_listed_paths(c, test_read_only, &tally);
        report_read_only(c, &tally);
}

void check_implied_read_only(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_implied_paths(c, RULE_READ_ONLY, test_read_only, &tally);
        report_read_only(c, &tally);
}

static Outcome test_writable(Check *c, const Covered *entry) {
        const Place *place = &entry->place;

        /* An optional path that the host lacks grants nothing, wherever it would be. */
        if (entry->optional && !host_path_exists(place->host) && place->error < 0) {
                warn_if_absent(c, entry);
                return OUTCOME_NOTHING;
        }
        if (grant_is_taken_away(c, entry->path, place) || source_is_gone(c, entry->path, place))
                return OUTCOME_NOTHING;

        if (place_is_absent(place)) {
                if (!entry->optional)
                        return entry_fail(c, entry, "not there");
                warn_if_absent(c, entry);
        } else if (place->flags_error < 0)
                check_unverified(c, place->flags_error, "cannot read the mount flags of %s", entry->path);
        else if (!place->read_only)
                return OUTCOME_HOLDS;
        else if (c->evidence->running && place->mount && place->mount->file_system_read_only &&
                 !process_predates_line(c))
                check_warn(c, CODE_GRANT_LOST,
                           "Check the file system before you remount it: the kernel makes one read-only "
                           "after an error.",
                           "%s is granted, but its file system is read-only", entry->path);
        else if (!entry->dropped && is_read_only_on_host(place, place->host))
                check_warn(c, CODE_GRANT_LOST, NULL, "%s is read-only, as it is outside the sandbox",
                           entry->path);
        else {
                const MountRule *rule =
                        mount_rules_decide(&c->tree->rules, place->path, RULE_READ_ONLY | RULE_REPLACES);

                if (entry->dropped || !rule || !rule->from ||
                    (entry->optional && !streq(rule->path, place->path)) ||
                    (c->evidence->running && !streq(rule->path, place->path) &&
                     !mount_rules_at(&c->tree->rules, rule->path, RULE_BIND)))
                        return entry_fail(c, entry, "read-only");

                /* Below a read-only bind this fails too: ReadWritePaths= never clears the flag. */
                check_fail(c, CODE_GRANT_LOST, "Remove one of the two, or grant a directory further down.",
                           "%s is granted, but read-only through %s=", entry->path, rule->from->key);
        }
        return OUTCOME_NOTHING;
}

void check_read_write_paths(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_listed_paths(c, test_writable, &tally);
        tally_report(c, &tally, "on a writable mount");
}

/* StateDirectory= and its like grant access by a mount, which goes when the directory is replaced. */
void check_own_directories(Run *run) {
        Check c = check_begin(run, directives + DIRECTIVE_protect_system);

        if (!streq(c.setting->word, "strict") || !run->tree.sandbox || run->tree.own_namespace <= 0)
                return;

        STRV_FOREACH(path, &run->sandbox->directories) {
                _cleanup_(place_done) Place place = { 0 };

                c.path = *path;
                place_inspect(&run->tree, *path, &place);
                bool removed = place.error == -ENOENT && !place_is_masked(&run->tree, &place);
                if ((place.error == 0 || removed) && !path_below(*path, "/etc") &&
                    !source_is_gone(&c, *path, &place) && place.read_only && !place.is_mount_point &&
                    !is_read_only_on_host(&place, place.host) &&
                    !mount_rules_decide(&run->tree.rules, place.path, RULE_REPLACES))
                        check_drifted(&c, CODE_MOUNT_DETACHED, "it was replaced or removed after the start",
                                      "the service's own directory %s is %s", *path,
                                      removed ? "gone" : "read-only");
        }
}
