/* SPDX-License-Identifier: MIT */

/* The hook's lint, and what the probe is sure to find as far as the text foretells it. */

#include "static-check.h"
#include "generator/basic/path.h"
#include "hook/cli/setting.h"
#include "hook/cli/specifiers.h"
#include "probe/finding/settle.h"
#include "probe/rules/policy/unread.h"

static Status dropped_entry_status(const Lint *lint, const Directive *d, bool optional) {
        /* A lost grant costs nothing unless something else takes the access away. */
        if (streq(d->key, "ReadWritePaths") && !streq(setting_value(lint->text, "ProtectSystem"), "strict"))
                return STATUS_WARN;
        if (streq(d->key, "ExecPaths") && !setting_line(lint->text, "NoExecPaths"))
                return STATUS_WARN;
        return optional ? STATUS_WARN : STATUS_FAIL;
}

static void predict_dropped_entries(const Lint *lint, const Subject *subject, const Directive *d,
                                    const char *root) {
        _cleanup_(declaration_done) Declaration declaration = { 0 };

        setting_declaration(lint->text, d, &declaration);
        FOREACH_ARRAY(line, declaration.lines, declaration.n_lines) {
                _cleanup_free_ char *value = specifiers_expand(subject, *line);
                _cleanup_(strv_done) Strv entries = { 0 };

                setting_accepted_items(d, value, &entries);
                STRV_FOREACH(entry, &entries) {
                        _cleanup_free_ char *inside = path_entry_inside(*entry, root);
                        bool optional;
                        const char *path = path_entry_parse(*entry, &optional, NULL);

                        if (!inside && path[0] == '/')
                                lint_add(lint, dropped_entry_status(lint, d, optional), d, *line,
                                         xformat("Write %s=%s+%s.", d->key, optional ? "-" : "", path),
                                         "under RootDirectory=, %s without + names the host's, so systemd "
                                         "drops the entry",
                                         path);
                }
        }
}

static void predict_paths(const Lint *lint, const Subject *subject) {
        const Line *line = setting_line(lint->text, "RootDirectory");

        if (!line || setting_line(lint->text, "RootImage"))
                return;

        _cleanup_free_ char *written = specifiers_expand(subject, line), *root = path_simplify(written);
        FOREACH_STRING(key, "ReadOnlyPaths", "ReadWritePaths", "InaccessiblePaths", "NoExecPaths",
                       "ExecPaths")
                if (table_has(lint->promises, key))
                        predict_dropped_entries(lint, subject, directive_find(key), root);
}

static bool has_ptrace(const UnitText *text, const char *key) {
        _cleanup_(flag_set_done) FlagSet set = { 0 };

        setting_flag_set(text, directive_find(key), &set);
        return flag_set_contains(&set, "CAP_SYS_PTRACE");
}

static bool is_root(const char *name) {
        return STR_IN_SET(name, "root", "0");
}

static bool is_in_root_group(const UnitText *text, bool root_user) {
        _cleanup_(strv_done) Strv groups = { 0 };
        const char *group = setting_value(text, "Group");

        unit_text_words(text, STRINGS("SupplementaryGroups"), &groups);
        STRV_FOREACH(each, &groups)
                if (is_root(*each))
                        return true;
        return isempty(group) ? root_user : is_root(group);
}

static void predict_protect_proc(const Lint *lint) {
        const Directive *d = directive_find("ProtectProc");
        const UnitText *text = lint->text;
        const Line *line = setting_line(text, d->key);

        if (!line || !table_has(lint->promises, d->key) || setting_line(text, "PrivatePIDs"))
                return;

        const char *user = setting_value(text, "User");
        bool root_user = isempty(user) ? !setting_line(text, "DynamicUser") : is_root(user);

        /* In a user namespace, a capability gives no power over the host's processes. */
        if (!setting_line(text, "PrivateUsers") && has_ptrace(text, "CapabilityBoundingSet") &&
            (root_user || has_ptrace(text, "AmbientCapabilities")))
                lint_add(lint, STATUS_FAIL, d, line,
                         xstrdup("Set User= and grant no CAP_SYS_PTRACE; or drop that capability and use "
                                 "ProtectProc=ptraceable."),
                         "other users' processes stay visible, because %sCAP_SYS_PTRACE bypasses hidepid=%s",
                         root_user ? "root's " : "", line->value);
        else if (!streq(line->value, "ptraceable") && is_in_root_group(text, root_user))
                lint_add(lint, STATUS_FAIL, d, line,
                         xstrdup("Run as a user and group other than root, or use ProtectProc=ptraceable."),
                         "other users' processes stay visible, because group 0 bypasses hidepid=%s",
                         line->value);
}

/* The first line of [Service] in the main file stands for the unit as a whole. */
static void place_findings(const Subject *subject, Report *report) {
        const UnitText *text = &subject->text;

        FOREACH_LINE(line, text)
                if (line->path == text->lines->path && streq(line->section, "Service") &&
                    !streq(line->path, REQUIRE_OPTION)) {
                        report_place_findings(report, line->path, line->number);
                        return;
                }
        if (subject->fragment)
                report_place_findings(report, subject->fragment, 1);
}

void static_check_service(const Subject *subject, const StaticCheck *how, Report *report) {
        _cleanup_(table_done) Table promises = { 0 };
        _cleanup_(policy_done) Policy policy = { 0 };
        _cleanup_(sandbox_done) Sandbox sandbox = { 0 };
        const Lint lint = { .text = &subject->text,
                            .version = how->version ?: KNOWN_SYSTEMD_VERSION,
                            .report = report,
                            .promises = &promises };

        sandbox_init(&sandbox, subject->scope, lint.version);
        lint_unit(&lint);
        predict_paths(&lint, subject);
        if (subject->scope == SCOPE_SYSTEM && !subject->partial)
                predict_protect_proc(&lint);

        if (how->index)
                rules_unread(how->index, &subject->names, &subject->text, &sandbox, report);

        policy_parse(&subject->text, &policy);
        policy_settle(&policy,
                      how->forecast            ? SIGHT_FORECAST :
                              subject->partial ? SIGHT_FRAGMENT :
                                                 SIGHT_TEXT,
                      report);
        place_findings(subject, report);
}

bool subject_declares_sandbox(const Subject *subject) {
        _cleanup_(report_done) Report report = { 0 };

        FOREACH_DIRECTIVE(d)
                if (directive_isolates(d) && setting_line(&subject->text, d->key))
                        return true;

        /* A misspelt directive declares one too. */
        static_check_service(subject, &(StaticCheck){ .forecast = true }, &report);
        return report_count(&report, STATUS_FAIL) > 0;
}
