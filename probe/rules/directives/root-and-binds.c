/* SPDX-License-Identifier: MIT */

/* Root*=, Bind*Paths= and TemporaryFileSystem=, which put something else in a path's place. */

#include <linux/capability.h>

#include "generator/lib/basic/path.h"
#include "index.h"
#include "path-entries.h"
#include "probe/rules/conflicts.h"

static bool has_left_host_root(Check *c, Place *root) {
        place_inspect(c->tree, "/", root);

        if (root->error < 0)
                check_unverified(c, root->error, "cannot look at the root directory");
        else if (same_file(root->file.id, host_source(c->host, "/")->id))
                check_fail(c, CODE_OVERRIDDEN, "Remove what keeps the command out of it.",
                           "the root directory is the host's, not %s", c->setting->word);
        else
                return true;
        return false;
}

/* Whether a mount shows a directory of this name. That outlasts the directory's being made anew. */
static bool mount_shows(const Place *place, const char *host_path) {
        return place->mount && place->is_mount_point && !streq(place->mount->root, "/") &&
                streq(path_basename(place->mount->root), path_basename(host_path));
}

void check_root_directory(Check *c) {
        const HostPath *wanted = host_source(c->host, c->setting->word);
        _cleanup_(place_done) Place root = { 0 };

        if (same_file(wanted->id, host_source(c->host, "/")->id)) {
                _cleanup_free_ char *why = xformat("%s is the host's root directory", c->setting->word);

                check_restricts_nothing(c, why);
                return;
        }
        if (!has_left_host_root(c, &root))
                return;

        if (c->evidence->running && host_path_exists(wanted) && !same_file(root.file.id, wanted->id) &&
            !streq(root.mount ? root.mount->type : "", "overlay") && !sandbox_has_image_root(c->sandbox) &&
            !c->sandbox->temporary_file_system.on)
                check_drifted(c, process_predates_line(c) ? CODE_NOT_RESTARTED : CODE_SOURCE_REPLACED,
                              "that was replaced on the host after the start",
                              "the root directory is not %s", c->setting->word);
        else if (same_file(root.file.id, wanted->id) || mount_shows(&root, c->setting->word) ||
                 mount_shows(&root, wanted->resolved))
                check_pass(c, "the root directory is %s", c->setting->word);
        else if (!c->evidence->running)
                /* systemd has just entered it, but it may have been mounted since the hook looked. */
                check_pass(c, "the root directory is not the host's");
        else
                check_unverified(c, 0,
                                 "the root directory is not the host's, but nothing shows that it is %s",
                                 c->setting->word);
}

void check_root_image(Check *c) {
        _cleanup_(place_done) Place root = { 0 };

        if (!has_left_host_root(c, &root))
                return;

        if (root.mount && !streq(root.mount->root, "/") && !STR_IN_SET(root.mount->type, "btrfs", "tmpfs"))
                check_fail(c, CODE_OVERRIDDEN, "Remove the setting that replaces the root.",
                           "the root is a directory, not the file system in %s", c->setting->word);
        else
                check_pass(c, "the root is a file system of its own, not the host's");
}

void check_root_mstack(Check *c) {
        _cleanup_(place_done) Place root = { 0 };

        if (has_left_host_root(c, &root))
                check_pass(c, "the root directory is not the host's");
}

static bool source_is_visible(const Check *c, const char *source) {
        _cleanup_(place_done) Place place = { 0 };

        place_inspect(c->tree, source, &place);
        return place.error == 0 && !sandbox_has_root(c->sandbox);
}

/* If the source is now what the hook saw, then that is what systemd bound in between. */
static bool source_is_unchanged(const Check *c, const char *source, const HostPath *host) {
        _cleanup_(place_done) Place place = { 0 };

        place_inspect(c->tree, source, &place);
        return same_file(place.file.id, host->id);
}

static bool test_bind(Check *c, const Entry *bind, const HostPath *host, const Map *binds_by_target) {
        const char *source = bind->source, *target = bind->path;
        bool read_only = c->setting == &c->sandbox->bind_read_only_paths;
        const Strv *rivals = map_get(binds_by_target, target);
        _cleanup_(place_done) Place place = { 0 };

        place_inspect(c->tree, target, &place);

        bool same = same_file(place.file.id, host->id);
        bool mounted = place.mount ? place.is_mount_point : place.error == 0;

        if (!same && source_is_gone(c, target, &place))
                return false;
        if (bind->optional && !same && !(mounted && mount_shows(&place, source)) &&
            !source_is_visible(c, source) && !(host_path_exists(host) && place_is_masked(c->tree, &place))) {
                check_warn(c, CODE_PATH_MISSING, "Create it before the start, or remove the entry.",
                           "%s is not there, so the entry does nothing", source);
                return false;
        }
        if (grant_is_taken_away(c, target, &place))
                return false;

        if (!mounted && c->evidence->running && c->tree->own_namespace > 0) {
                check_drifted(c, CODE_MOUNT_DETACHED,
                              "one of them was replaced, created or unmounted after the start",
                              "%s is not mounted on %s", source, target);
                return false;
        }
        if (!mounted && (place.mount || place_is_absent(&place))) {
                check_not_enforced(c, "%s is not mounted on %s", source, target);
                return false;
        }

        /* What the host has is no older than this look at the process. */
        if (!same && c->evidence->running && place.error == 0 && host_path_exists(host) &&
            !(rivals && rivals->n > 1) && !path_below(source, "/proc")) {
                check_drifted(c, process_predates_line(c) ? CODE_NOT_RESTARTED : CODE_SOURCE_REPLACED,
                              "that was replaced on the host after the start", "%s does not show %s", target,
                              source);
                return false;
        }
        if (!same && !mount_shows(&place, source) && !mount_shows(&place, host->resolved)) {
                if (rivals && rivals->n > 1 && host_path_exists(host))
                        fail_second_bind(c, bind);
                else if (place.error == 0 && source_is_unchanged(c, source, host))
                        check_fail(c, CODE_OVERRIDDEN,
                                   "Remove the setting that mounts something else there.",
                                   "%s does not show %s", target, source);
                else if (!c->evidence->running && place.error == 0 && !(read_only && !place.read_only))
                        check_warn(c, CODE_HOST_CHANGED, NULL,
                                   "not verified: %s is a mount, but nothing shows that it is %s", target,
                                   source);
                else
                        check_unverified(c, 0, "%s is a mount, but nothing shows that it is %s", target,
                                         source);
                return false;
        }

        if (place.flags_error < 0)
                check_unverified(c, place.flags_error, "cannot read the mount flags of %s", target);
        else if (read_only && !place.read_only)
                check_not_enforced(c, "%s is writable", target);
        else if (!read_only && place.read_only) {
                /* ReadOnlyPaths= or Protect*= on the same path is a way to ask for just that. */
                if (is_read_only_on_host(&place, host) ||
                    mount_rules_at(&c->tree->rules, place.path, RULE_READ_ONLY) || !host->path)
                        check_warn(c, CODE_GRANT_LOST, "Write BindReadOnlyPaths= if that is meant.",
                                   "%s is mounted, but read-only", target);
                else
                        check_fail(c, CODE_GRANT_LOST, "Remove the setting that makes it read-only.",
                                   "%s is granted, but read-only", target);
        } else if (read_only && c->evidence->running)
                /* What the host mounts below the source later arrives with its own flags. */
                return test_read_only(c, &(Covered){ .path = target, .listed = true, .place = place }) !=
                        OUTCOME_NOTHING;
        else
                return true;
        return false;
}

void check_binds(Check *c) {
        const Sandbox *s = c->sandbox;
        _cleanup_(strv_map_done) Map by_target = { 0 };
        _cleanup_(map_done) Map sources = { 0 };
        _cleanup_(tally_done) Tally tally = { 0 };

        FOREACH_ARRAY(source, c->host->sources, c->host->n_sources)
                *map_ensure(&sources, source->path) = source;

        FOREACH_ELEMENT(binds, ((const Setting *[]){ &s->bind_paths, &s->bind_read_only_paths }))
                FOREACH_ENTRY(bind, *binds) {
                        const Strv *known = map_get(&by_target, bind->path);

                        if (!known || !strv_contains(known, bind->source))
                                strv_map_add(&by_target, bind->path, bind->source);
                }

        FOREACH_ENTRY(bind, c->setting) {
                c->entry = bind->source;
                c->path = bind->path;
                if (test_bind(c, bind, map_get(&sources, bind->source) ?: &host_path_unknown, &by_target))
                        strv_add(&tally.held, bind->path);
        }

        tally_report(c, &tally, c->setting == &s->bind_paths ? "mounted, writable" : "mounted, read-only");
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

        FOREACH_ENTRY(tmpfs, c->setting) {
                const char *path = c->entry = c->path = tmpfs->path;
                _cleanup_(place_done) Place place = { 0 };

                place_inspect(c->tree, path, &place);
                bool replaced = mount_rules_at(&c->tree->rules, place.path, RULE_BIND);

                if (place_is_masked(c->tree, &place))
                        check_warn(c, CODE_OVERRIDDEN, "Remove one of the two settings.",
                                   "%s is inaccessible, so it gets no tmpfs", path);
                else if (place.flags_error < 0 && !place_is_absent(&place))
                        check_unverified(c, place.flags_error, "cannot look at %s", path);
                else if (replaced || !place_is_fresh_tmpfs(c->tree, &place)) {
                        /* The private directory wins, and hides the host's just as well. */
                        if (!replaced && place.is_mount_point &&
                            strstr(place.mount->root, "/systemd-private-"))
                                check_warn(c, CODE_OVERRIDDEN, "Remove one of the two settings.",
                                           "%s is PrivateTmp='s directory, not a tmpfs", path);
                        else
                                check_not_enforced(c, "%s is not a new tmpfs%s", path,
                                                   replaced ? ": a bind mount on the same path wins" : "");
                } else if (options_ask_read_only(tmpfs->options) && !place.read_only)
                        check_not_enforced(c, "the tmpfs on %s is writable", path);
                else if (has_option(tmpfs->options, "noexec") && !has_option(tmpfs->options, "exec") &&
                         !place.noexec)
                        check_not_enforced(c, "the tmpfs on %s is executable", path);
                else
                        strv_add(&tally.held, path);
        }

        tally_report(c, &tally, "covered by a new tmpfs");
}

void warn_if_mounts_can_be_undone(Run *run) {
        const Check c = check_begin(run, directives + DIRECTIVE_capability_bounding_set);
        const Directive *restricting = NULL;

        FOREACH_MOUNT_RULE(rule, &run->tree.rules)
                if ((rule->kind & (RULE_INACCESSIBLE | RULE_READ_ONLY | RULE_NOEXEC)) && rule->from &&
                    !sandbox_get(run->sandbox, rule->from)->escaped)
                        restricting = rule->from;

        if (restricting && run->tree.own_namespace != 0 && process_has_capability(&c, CAP_SYS_ADMIN) &&
            (process_has_no_filter(&c) || call_filter_allows(&run->filter, "mount") ||
             call_filter_allows(&run->filter, "umount2")))
                report_cite(run->report, &(Citation){ .sandbox = run->sandbox, .directive = c.directive },
                            &(Finding){ .status = STATUS_WARN,
                                        .code = CODE_MOUNT_UNDO,
                                        .name = "mount_undo",
                                        .fix = codes[CODE_MOUNT_UNDO].fix },
                            "the service has CAP_SYS_ADMIN and may call mount(), so it can undo its mount "
                            "restrictions");
}
