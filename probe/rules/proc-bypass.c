/* SPDX-License-Identifier: MIT */

/* Judges by the credentials alone, so that the probe and the forecast agree. */

#include <linux/capability.h>

#include "generator/lib/model/call-filter.h"
#include "proc-bypass.h"

bool protect_proc_is_bypassed(const Sandbox *s, const Credentials *credentials) {
        /* In a PID namespace of its own there is nobody else to see. */
        if (s->private_pids.on)
                return false;

        return capability_in(credentials->capabilities, CAP_SYS_PTRACE) ||
                (credentials->root_group && !streq(s->protect_proc.word, "ptraceable"));
}

static bool can_change_user(const Sandbox *s, const Credentials *credentials) {
        uint64_t capabilities = credentials->capabilities;
        CallFilter filter;

        /* These user namespaces map other users, and a capability inside is enough to become one. */
        if (STR_IN_SET(s->private_users.word, "identity", "full")) {
                Sandbox inside = *s;

                inside.private_users.on = false;
                capabilities = sandbox_credentials(&inside).capabilities;
        }

        call_filter_load(s, &filter);
        FOREACH_STRING(call, "setuid", "setreuid", "setresuid")
                if (call_filter_allows(&filter, call))
                        return capability_in(capabilities, CAP_SETUID);
        return false;
}

void protect_proc_report_bypass(const Sandbox *s, const Credentials *credentials, bool is_running,
                                Report *report) {
        bool by_capability = capability_in(credentials->capabilities, CAP_SYS_PTRACE),
             may_leave = !is_running && can_change_user(s, credentials);
        _cleanup_free_ char *fix = xformat(
                "%s%s", may_leave ? "\"systemd-sandbox-check inspect\" tells whether it does. If not: " : "",
                by_capability ? codes[CODE_PROC_BYPASS].fix :
                                "Use ProtectProc=ptraceable, unless the service looks at other processes. "
                                "Or run it as a user and group other than root, if it can do without.");

        report_cite(report,
                    &(Citation){ .sandbox = s,
                                 .directive = directives + DIRECTIVE_protect_proc,
                                 .path = "/proc" },
                    &(Finding){ .status = may_leave ? STATUS_WARN : STATUS_FAIL,
                                .code = CODE_PROC_BYPASS,
                                .fix = fix },
                    "other users' processes are visible%s, because %s hidepid=%s",
                    may_leave ? " until the service changes its user" : "",
                    by_capability ? "CAP_SYS_PTRACE bypasses" : "group 0 and PID 1's own user bypass",
                    s->protect_proc.word);
}
