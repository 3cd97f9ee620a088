/* SPDX-License-Identifier: MIT */

/* Runs the forecast, and has the part of it that is not about mounts. */

#include <linux/capability.h>
#include <sys/socket.h>

#include "forecast.h"
#include "generator/lib/unit/vocabulary.h"
#include "mounts.h"
#include "probe/rules/bypass/bypass.h"
#include "probe/rules/bypass/restrictions.h"
#include "probe/rules/conflicts.h"
#include "probe/rules/proc-bypass.h"

static void fail_if_set(Run *run, DirectiveId id, Code code, const char *fix, const char *seen) {
        Check c = check_begin(run, directives + id);

        if (is_restricting(c.setting))
                check_fail(&c, code, fix, "%s", seen);
}

static void forecast_ambient_capabilities(Run *run) {
        Check c = check_begin(run, directives + DIRECTIVE_ambient_capabilities);
        uint64_t bounding_set = c.sandbox->capability_bounding_set.number,
                 lost = ambient_capabilities_wanted(c.sandbox, bounding_set, CAP_LAST_CAP + 1) &
                ~bounding_set;
        _cleanup_(strv_done) Strv names = { 0 };

        if (!is_restricting(c.setting) || lost == 0)
                return;

        for (unsigned i = 0; i <= CAP_LAST_CAP; i++)
                if (capability_in(lost, i))
                        strv_consume(&names, capability_name((int) i));

        _cleanup_free_ char *joined = strv_join(&names, " ");
        fail_ambient_outside_bounding_set(&c, joined);
}

static void forecast_namespace_paths(Run *run) {
        const Sandbox *s = run->sandbox;

        FOREACH_DIRECTIVE(d)
                if (d->mechanism == BY_NAMESPACE && d->syntax == SYNTAX_PATH &&
                    startswith(sandbox_get(s, d)->word, "/proc/1/ns/"))
                        fail_if_set(run, (DirectiveId) (d - directives), CODE_NAMESPACE_PATH, NULL,
                                    "that is the host's own namespace");

        /* Before 254, systemd prepares the IPC namespace only if one of these is set too. */
        if (s->version < 254 && !s->private_ipc.on && !s->private_network.on && !s->private_tmp.on &&
            !s->network_namespace_path.on)
                fail_if_set(run, DIRECTIVE_ipc_namespace_path, CODE_NAMESPACE_PATH, "Add PrivateIPC=yes.",
                            "systemd before 254 ignores the path where it stands alone");
}

static void forecast_unprivileged_manager(Run *run) {
        static const Prefix loopback = { .family = AF_INET, .bytes = { 127, 0, 0, 1 }, .length = 32 },
                            elsewhere = { .family = AF_INET, .bytes = { 192, 0, 2, 251 }, .length = 32 };
        const Sandbox *s = run->sandbox;
        bool denies = false;
        CallFilter filter;

        FOREACH_ELEMENT(address, ((const Prefix *[]){ &loopback, &elsewhere }))
                denies |= setting_covers(&s->ip_address_deny, *address) &&
                        !setting_covers(&s->ip_address_allow, *address);

        call_filter_load(s, &filter);
        if (denies && may_open_family(s, &filter, AF_INET) && call_filter_allows(&filter, "sendto"))
                fail_if_set(run, DIRECTIVE_ip_address_deny, CODE_USER_MANAGER_BPF, NULL,
                            "a user's manager cannot filter packets");

        /* Later versions imply the user namespace. Where a capability is to go too, the start fails before
         * any probe. */
        if (s->version < 254 && !s->private_users.on && s->capability_bounding_set.number == UINT64_MAX)
                FOREACH_ELEMENT(id,
                                ((const DirectiveId[]){ DIRECTIVE_protect_system, DIRECTIVE_protect_home,
                                                        DIRECTIVE_private_tmp }))
                        fail_if_set(run, *id, CODE_USER_MANAGER_NAMESPACE, NULL,
                                    "without PrivateUsers=, this user's manager cannot make the namespace");
}

void rules_forecast(const Sandbox *s, Evidence *host, Report *report) {
        /* There is no process yet. */
        Run run = { .sandbox = s,
                    .host = &(Host){ .container = "" },
                    .evidence = &evidence_none,
                    .report = report };
        const Credentials credentials = sandbox_credentials(s);

        if (is_restricting(&s->protect_proc) && protect_proc_is_bypassed(s, &credentials))
                protect_proc_report_bypass(s, &credentials, /* is_running= */ false, report);
        forecast_mounts(&run, host);
        rules_bypass(s, /* evidence= */ NULL, report);
        if (!host)
                return;

        forecast_ambient_capabilities(&run);
        forecast_namespace_paths(&run);
        if (is_restricting(&s->memory_limit))
                (void) conflicts_of_memory_limit(s, report);
        if (is_restricting(&s->ip_address_deny))
                (void) conflicts_of_address_deny(s, report);
        if (s->scope == SCOPE_USER && ask(host, ASK_UID, NULL).value != 0)
                forecast_unprivileged_manager(&run);
}

void rules_without_probe(const Sandbox *s, Report *report) {
        FOREACH_DIRECTIVE(d)
                if (sandbox_get(s, d)->on && !sandbox_get(s, d)->escaped)
                        report_cite(report, &(Citation){ .sandbox = s, .directive = d },
                                    &(Finding){ .status = STATUS_WARN, .code = CODE_NOT_VERIFIED },
                                    "not verified: no probe can run in this sandbox");
}
