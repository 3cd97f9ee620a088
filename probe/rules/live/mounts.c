/* SPDX-License-Identifier: MIT */

/* Directives that put something else in a path's place: a root, a bind or a tmpfs. */

#include <linux/capability.h>

#include "checks.h"
#include "generator/basic/path.h"
#include "path-entries.h"

static bool has_left_host_root(Check *c, Place *root) {
        place_inspect(c->tree, "/", root);

        if (root->error < 0)
                check_unverified(c, root->error, "cannot look at the root directory");
        else if (table_is(&c->plan->host, "Root", root->identity))
                check_fail(c, "Remove what keeps the command out of it.",
                           "the root directory is the host's, not %s", c->value);
        else
                return true;
        return false;
}

/* Whether a mount shows a directory of this name. That outlasts the directory's being made anew. */
static bool mount_shows(const Place *place, const char *host_path) {
        return place->is_mount_point && !streq(place->mount->root, "/") &&
                streq(path_basename(place->mount->root), path_basename(host_path));
}

void check_root_directory(Check *c) {
        HostPath wanted = host_path_from_row(table_row(&c->plan->host, "RootDirectory"));
        _cleanup_(place_done) Place root = { 0 };

        if (table_is(&c->plan->host, "Root", wanted.identity)) {
                check_info(c, "%s is the host's root directory", c->value);
                return;
        }
        if (!has_left_host_root(c, &root))
                return;

        if (streq(root.identity, wanted.identity) || mount_shows(&root, c->value) ||
            mount_shows(&root, wanted.resolved))
                check_pass(c, "the root directory is %s", c->value);
        else
                check_unverified(c, 0,
                                 "the root directory is not the host's, but nothing shows that it is %s",
                                 c->value);
}

void check_root_image(Check *c) {
        _cleanup_(place_done) Place root = { 0 };

        if (!has_left_host_root(c, &root))
                return;

        if (root.mount && !streq(root.mount->root, "/") && !STR_IN_SET(root.mount->type, "btrfs", "tmpfs"))
                check_fail(c, "Remove the setting that replaces the root.",
                           "the root is a directory, not the file system in %s", c->value);
        else
                check_pass(c, "the root is a file system of its own, not the host's");
}

static bool source_is_visible(const Check *c, const char *source) {
        _cleanup_(place_done) Place place = { 0 };

        place_inspect(c->tree, source, &place);
        return place.error == 0 && isempty(table_get(c->loaded, "RootDirectory")) &&
                isempty(table_get(c->loaded, "RootImage"));
}

/* If the source is now what the hook saw, then that is what systemd bound in between. */
static bool source_is_unchanged(const Check *c, const char *source, const HostPath *host) {
        _cleanup_(place_done) Place place = { 0 };

        place_inspect(c->tree, source, &place);
        return host->exists && streq(place.identity, host->identity);
}

static bool test_bind(Check *c, const Strv *row, const HostPath *host, const Map *binds_by_target) {
        const char *source = strv_get(row, 0), *target = strv_get(row, 1);
        bool optional = streq(strv_get(row, 2), "yes"),
             read_only = streq(c->directive->key, "BindReadOnlyPaths");
        const Strv *rivals = map_get(binds_by_target, target);
        _cleanup_(place_done) Place place = { 0 };

        place_inspect(c->tree, target, &place);

        bool same = host->exists && streq(place.identity, host->identity);
        bool mounted = place.mount ? place.is_mount_point : place.error == 0;

        if (optional && !same && !(mounted && place.mount && mount_shows(&place, source)) &&
            !source_is_visible(c, source) && !(host->exists && place_is_masked(c->tree, &place))) {
                check_warn(c, "Create it before the start, or remove the entry.",
                           "%s is not there, so the entry does nothing", source);
                return false;
        }
        if (grant_is_taken_away(c, target, &place))
                return false;

        if (!mounted && (place.mount || place_is_absent(&place))) {
                check_fail(c, NULL, "%s is not mounted on %s", source, target);
                return false;
        }

        if (!same &&
            !(place.mount && (mount_shows(&place, source) || mount_shows(&place, host->resolved)))) {
                if (rivals && rivals->n > 1 && host->exists)
                        check_fail(c, "Keep one of the bind mounts.",
                                   "%s does not show %s: another bind mount has the same target", target,
                                   source);
                else if (place.error == 0 && source_is_unchanged(c, source, host))
                        check_fail(c, "Remove the setting that mounts something else there.",
                                   "%s does not show %s", target, source);
                else
                        check_unverified(c, 0, "%s is a mount, but nothing shows that it is %s", target,
                                         source);
                return false;
        }

        if (place.flags_error < 0)
                check_unverified(c, place.flags_error, "cannot read the mount flags of %s", target);
        else if (read_only && !place.read_only)
                check_fail(c, NULL, "%s is writable", target);
        else if (!read_only && place.read_only) {
                const MergedRule *rule = map_get(&c->tree->merged_rules, place.path);

                /* ReadOnlyPaths= or Protect*= on the same path is a way to ask for just that. */
                if (is_read_only_on_host(&place, host) || (rule && (rule->kinds & RULE_READ_ONLY)) ||
                    !host->known)
                        check_warn(c, "Write BindReadOnlyPaths= if that is meant.",
                                   "%s is mounted, but read-only", target);
                else
                        check_fail(c, "Remove the setting that makes it read-only.",
                                   "%s is granted, but read-only", target);
        } else
                return true;
        return false;
}

void check_binds(Check *c) {
        _cleanup_(strv_map_done) Map by_target = { 0 };
        _cleanup_(map_done) Map sources = { 0 };
        _cleanup_(tally_done) Tally tally = { 0 };

        FOREACH_ROW(row, table_record(&c->plan->host, "Source"))
                *map_ensure(&sources, strv_get(row, 0)) = row;

        FOREACH_STRING(key, "BindPaths", "BindReadOnlyPaths")
                FOREACH_ROW(row, table_record(c->loaded, key)) {
                        const Strv *known = map_get(&by_target, strv_get(row, 1));

                        if (!known || !strv_contains(known, strv_get(row, 0)))
                                strv_map_add(&by_target, strv_get(row, 1), strv_get(row, 0));
                }

        FOREACH_ROW(row, c->record) {
                HostPath host = host_path_from_row(map_get(&sources, strv_get(row, 0)));

                c->entry = strv_get(row, 0);
                if (test_bind(c, row, &host, &by_target))
                        strv_add(&tally.held, strv_get(row, 1));
        }

        tally_report(c, &tally,
                     streq(c->directive->key, "BindPaths") ? "mounted, writable" : "mounted, read-only");
}

static bool options_ask_read_only(const char *options) {
        _cleanup_(strv_done) Strv each = { 0 };
        bool read_only = false;

        strv_split(&each, options, ",");
        STRV_FOREACH(option, &each)
                if (STR_IN_SET(*option, "ro", "rw"))
                        read_only = streq(*option, "ro");
        return read_only;
}

void check_temporary_file_system(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        FOREACH_ROW(row, c->record) {
                const char *path = c->entry = strv_get(row, 0);
                _cleanup_(place_done) Place place = { 0 };

                place_inspect(c->tree, path, &place);
                const MergedRule *rule = map_get(&c->tree->merged_rules, place.path);
                bool replaced = rule && (rule->kinds & RULE_BIND);

                if (place_is_masked(c->tree, &place))
                        check_warn(c, "Remove one of the two settings.",
                                   "%s is inaccessible, so it gets no tmpfs", path);
                else if (place.flags_error < 0 && !place_is_absent(&place))
                        check_unverified(c, place.flags_error, "cannot look at %s", path);
                else if (replaced || !place_is_fresh_tmpfs(c, &place)) {
                        /* The private directory wins, and hides the host's just as well. */
                        if (!replaced && place.is_mount_point &&
                            strstr(place.mount->root, "/systemd-private-"))
                                check_warn(c, "Remove one of the two settings.",
                                           "%s is PrivateTmp='s directory, not a tmpfs", path);
                        else
                                check_fail(c, NULL, "%s is not a new tmpfs%s", path,
                                           replaced ? ": a bind mount on the same path wins" : "");
                } else if (options_ask_read_only(strv_get(row, 1)) && !place.read_only)
                        check_fail(c, NULL, "the tmpfs on %s is writable", path);
                else if (has_option(strv_get(row, 1), "noexec") && !has_option(strv_get(row, 1), "exec") &&
                         !place.noexec)
                        check_fail(c, NULL, "the tmpfs on %s is executable", path);
                else
                        strv_add(&tally.held, path);
        }

        tally_report(c, &tally, "covered by a new tmpfs");
}

void warn_if_mounts_can_be_undone(Run *sandbox) {
        const Directive *directive = directive_find("CapabilityBoundingSet");
        bool restricted = false;

        FOREACH_ARRAY(rule, sandbox->tree.rules.rules, sandbox->tree.rules.n_rules)
                if ((rule->kind & (RULE_INACCESSIBLE | RULE_READ_ONLY | RULE_NOEXEC)) &&
                    table_has(&sandbox->plan->promises, rule->key))
                        restricted = true;

        if (restricted && sandbox->tree.own_namespace != 0 &&
            capability_in(sandbox->process.effective, CAP_SYS_ADMIN) &&
            (may_call(SYS_mount) || may_call(SYS_umount2)))
                report_add(&sandbox->plan->report,
                           &(Finding){ .status = STATUS_WARN,
                                       .name = "mount_undo",
                                       .directive = directive->key },
                           "the service has CAP_SYS_ADMIN and may call mount(), so it can undo its mount "
                           "restrictions. "
                           "Drop the capability, or deny the @mount calls.");
}
