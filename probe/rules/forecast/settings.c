/* SPDX-License-Identifier: MIT */

#include "settings.h"
#include "generator/lib/basic/path.h"
#include "generator/lib/model/mount-rules.h"
#include "probe/rules/bypass/bypass.h"
#include "probe/rules/proc-bypass.h"

char *advise_on_executable_mount(const Sandbox *s, const char *path) {
        return xformat("Add NoExecPaths=%s%s, or ExecPaths= if the service runs or loads code from there.",
                       s->root_directory.on ? "+" : "", path);
}

void report_dropped_entry(const Sandbox *s, const Directive *d, const Entry *entry, const char *state,
                          Report *report) {
        const Citation citation = { .sandbox = s, .directive = d, .item = entry->path, .path = entry->path };
        _cleanup_free_ char *fix =
                xformat("Write %s=%s+%s.", d->key, entry->optional ? "-" : "", entry->path);
        const Finding f = { .status = state ? STATUS_FAIL : STATUS_WARN,
                            .code = CODE_PATH_WITHOUT_PLUS,
                            .fix = fix };

        if (state)
                report_cite(report, &citation, &f,
                            "%s is %s: under RootDirectory=, a path without + names the host's", entry->path,
                            state);
        else
                report_cite(report, &citation, &f,
                            "%s names a host path outside RootDirectory=, so systemd drops the entry",
                            entry->path);
}

static void forecast_dropped_entries(const Sandbox *s, const MountRules *rules, const Map *present,
                                     Report *report) {
        static const struct {
                DirectiveId id;
                RuleKind kind, opposite;
                bool grants;
                const char *state;
        } lists[] = {
                { .id = DIRECTIVE_read_only_paths,
                  .kind = RULE_READ_ONLY | RULE_INACCESSIBLE,
                  .opposite = RULE_WRITABLE,
                  .state = "not made read-only" },
                { .id = DIRECTIVE_inaccessible_paths, .kind = RULE_INACCESSIBLE, .state = "not hidden" },
                { .id = DIRECTIVE_no_exec_paths,
                  .kind = RULE_NOEXEC | RULE_INACCESSIBLE,
                  .opposite = RULE_EXEC,
                  .state = "left executable" },
                { .id = DIRECTIVE_read_write_paths,
                  .kind = RULE_READ_ONLY,
                  .opposite = RULE_WRITABLE,
                  .grants = true,
                  .state = "left read-only" },
                { .id = DIRECTIVE_exec_paths,
                  .kind = RULE_NOEXEC,
                  .opposite = RULE_EXEC,
                  .grants = true,
                  .state = "left not executable" },
        };

        FOREACH_ELEMENT(list, lists)
                FOREACH_ENTRY(entry, s->settings + list->id) {
                        _cleanup_free_ char *inside = sandbox_locate(s, entry),
                                            *path = path_simplify(entry->path);

                        if (inside || s->settings[list->id].escaped)
                                continue;

                        /* Only the machine can tell what is in the root, but for what every root has and
                         * what the unit says must be there. */
                        bool is_there = !entry->optional || map_contains(present, entry->path) ||
                                word_in(path, "/ /usr /etc /tmp /var /var/tmp /run /dev /proc /sys");
                        const MountRule *rule = mount_rules_decide(
                                rules, path, RULE_INACCESSIBLE | list->kind | list->opposite);
                        bool harms = is_there && (rule && (rule->kind & list->kind)) == list->grants;

                        report_dropped_entry(s, directives + list->id, entry, harms ? list->state : NULL,
                                             report);
                }
}

/* On one path read-only wins, and nothing can be granted below an inaccessible one. */
static void forecast_lost_grants(const Sandbox *s, const MountRules *rules, const Map *present,
                                 Report *report) {
        FOREACH_ENTRY(entry, &s->read_write_paths) {
                _cleanup_free_ char *path = sandbox_locate(s, entry);
                const MountRule *rule =
                        path ? mount_rules_decide(rules, path, RULE_INACCESSIBLE | RULE_READ_ONLY) : NULL;
                bool hidden = rule && (rule->kind & RULE_INACCESSIBLE);

                if (!rule || !rule->from || s->read_write_paths.escaped ||
                    (!hidden && !streq(rule->path, path)))
                        continue;

                /* A path with "-" may not be there, and then grants nothing. */
                bool is_there = !entry->optional || map_contains(present, entry->path);
                report_cite(report,
                            &(Citation){ .sandbox = s,
                                         .directive = directives + DIRECTIVE_read_write_paths,
                                         .item = entry->path,
                                         .path = path },
                            &(Finding){ .status = is_there ? STATUS_FAIL : STATUS_WARN,
                                        .code = CODE_GRANT_LOST,
                                        .fix = codes[CODE_GRANT_LOST].fix },
                            "%s is granted, but %s through %s=", path, hidden ? "inaccessible" : "read-only",
                            rule->from->key);
        }
}

void forecast_settings(const Sandbox *s, const Map *present, Report *report) {
        _cleanup_(mount_rules_done) MountRules rules = { 0 };
        const Credentials credentials = sandbox_credentials(s);

        if (s->protect_proc.on && !s->protect_proc.unknown && !s->protect_proc.escaped &&
            protect_proc_is_bypassed(s, &credentials))
                protect_proc_report_bypass(s, &credentials, /* is_running= */ false, report);

        if (s->read_write_paths.n_entries > 0 || s->root_directory.on)
                mount_rules_load(s, &rules);
        forecast_lost_grants(s, &rules, present, report);
        if (s->root_directory.on)
                forecast_dropped_entries(s, &rules, present, report);
        rules_bypass(s, /* evidence= */ NULL, report);
}
