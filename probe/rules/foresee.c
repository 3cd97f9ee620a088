/* SPDX-License-Identifier: MIT */

#include <linux/capability.h>

#include "foresee.h"

bool proc_is_bypassed(const Sandbox *s, const Credentials *credentials) {
        /* In a PID namespace of its own there is nobody else to see. */
        if (s->private_pids.on)
                return false;

        return capability_in(credentials->capabilities, CAP_SYS_PTRACE) ||
                (credentials->root_group && !streq(s->protect_proc.word, "ptraceable"));
}

void report_proc_bypass(const Sandbox *s, const Credentials *credentials, Report *report) {
        bool by_capability = capability_in(credentials->capabilities, CAP_SYS_PTRACE);

        report_cite(
                report,
                &(Citation){
                        .sandbox = s, .directive = directives + DIRECTIVE_protect_proc, .path = "/proc" },
                &(Finding){
                        .status = STATUS_FAIL,
                        .code = CODE_PROC_BYPASS,
                        .fix = by_capability ?
                                "Set User= and grant no CAP_SYS_PTRACE; or drop that capability and use "
                                "ProtectProc=ptraceable." :
                                "Run as a user and group other than root, or use ProtectProc=ptraceable." },
                "other users' processes are visible, because %s hidepid=%s",
                by_capability ? "CAP_SYS_PTRACE bypasses" : "group 0 and PID 1's own user bypass",
                s->protect_proc.word);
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

/* Whether the path is in the root can be told only on the machine, but for what every root has and for what
 * the unit says must be there. */
static void foresee_dropped_entries(const Sandbox *s, DirectiveId id, const char *state, Report *report) {
        const Setting *setting = s->settings + id;

        FOREACH_ENTRY(entry, setting) {
                _cleanup_free_ char *inside = sandbox_locate(s, entry);
                bool is_there = !entry->optional ||
                        word_in(entry->path, "/ /usr /etc /tmp /var /var/tmp /run /dev /proc /sys");

                if (!inside && !setting->escaped)
                        report_dropped_entry(s, directives + id, entry, is_there ? state : NULL, report);
        }
}

void rules_foresee(const Sandbox *s, Report *report) {
        const Credentials credentials = sandbox_credentials(s);

        if (s->protect_proc.on && !s->protect_proc.unknown && !s->protect_proc.escaped &&
            proc_is_bypassed(s, &credentials))
                report_proc_bypass(s, &credentials, report);

        foresee_dropped_entries(s, DIRECTIVE_read_only_paths, "not made read-only", report);
        foresee_dropped_entries(s, DIRECTIVE_inaccessible_paths, "not hidden", report);
        foresee_dropped_entries(s, DIRECTIVE_no_exec_paths, "left executable", report);
        foresee_dropped_entries(s, DIRECTIVE_read_write_paths, NULL, report);
        foresee_dropped_entries(s, DIRECTIVE_exec_paths, NULL, report);
}

void rules_without_probe(const Sandbox *s, Report *report) {
        FOREACH_DIRECTIVE(d)
                if (sandbox_get(s, d)->on && !sandbox_get(s, d)->escaped)
                        report_cite(report, &(Citation){ .sandbox = s, .directive = d },
                                    &(Finding){ .status = STATUS_WARN, .code = CODE_NOT_VERIFIED },
                                    "not verified: no probe can run in this sandbox");
}
