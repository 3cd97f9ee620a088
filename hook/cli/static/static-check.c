/* SPDX-License-Identifier: MIT */

/* The hook's lint, and what the probe is sure to find as far as the text foretells it. */

#include <linux/capability.h>

#include "generator/model/from-text.h"
#include "hook/cli/setting.h"
#include "probe/finding/settle.h"
#include "probe/rules/policy/unread.h"
#include "static-check.h"

static void predict_paths(const Lint *lint, const Sandbox *s) {
        FOREACH_STRING(key, "ReadOnlyPaths", "ReadWritePaths", "InaccessiblePaths", "NoExecPaths",
                       "ExecPaths") {
                const Directive *d = directive_find(key);
                const Setting *setting = sandbox_get(s, d);

                /* A lost grant costs nothing unless something else takes the access away. */
                bool harmless =
                        (setting == &s->read_write_paths && !streq(s->protect_system.word, "strict")) ||
                        (setting == &s->exec_paths && !s->no_exec_paths.on);

                FOREACH_ENTRY(e, setting) {
                        _cleanup_free_ char *inside = sandbox_locate(s, e);
                        if (inside || !table_has(lint->promises, key) || s->root_directory.unknown)
                                continue;

                        const Source *source = setting_source(setting, e->path);
                        lint_add(lint, harmless || e->optional ? STATUS_WARN : STATUS_FAIL, CODE_NONE, d,
                                 &(Line){ .path = source->file, .number = source->line },
                                 xformat("Write %s=%s+%s.", d->key, e->optional ? "-" : "", e->path),
                                 "under RootDirectory=, %s without + names the host's, so systemd drops the "
                                 "entry",
                                 e->path);
                }
        }
}

static void predict_protect_proc(const Lint *lint, const Sandbox *s) {
        const Directive *d = directive_find("ProtectProc");
        const Line *line = setting_line(lint->text, d->key);
        Credentials c = sandbox_credentials(s);

        if (!line || !table_has(lint->promises, d->key) || s->private_pids.on)
                return;

        if (capability_in(c.capabilities, CAP_SYS_PTRACE))
                lint_add(lint, STATUS_FAIL, CODE_NONE, d, line,
                         xstrdup("Set User= and grant no CAP_SYS_PTRACE; or drop that capability and use "
                                 "ProtectProc=ptraceable."),
                         "other users' processes stay visible, because %sCAP_SYS_PTRACE bypasses hidepid=%s",
                         c.root_user ? "root's " : "", line->value);
        else if (!streq(line->value, "ptraceable") && c.root_group)
                lint_add(lint, STATUS_FAIL, CODE_NONE, d, line,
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
                            .unit = { .name = subject->id,
                                      .fragment = subject->fragment,
                                      .scope = subject->scope,
                                      .version = how->version ?: KNOWN_SYSTEMD_VERSION,
                                      .has_placeholders = !how->forecast },
                            .is_partial = subject->partial,
                            .report = report,
                            .promises = &promises };

        sandbox_from_text(&subject->text, &lint.unit, &sandbox);
        lint_unit(&lint);
        predict_paths(&lint, &sandbox);
        if (subject->scope == SCOPE_SYSTEM && !subject->partial)
                predict_protect_proc(&lint, &sandbox);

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
