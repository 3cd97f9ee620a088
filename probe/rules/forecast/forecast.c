/* SPDX-License-Identifier: MIT */

#include <linux/capability.h>
#include <sys/socket.h>

#include "forecast.h"
#include "generator/lib/unit/vocabulary.h"
#include "mounts.h"
#include "probe/rules/bypass/restrictions.h"
#include "probe/rules/conflicts.h"

static void fail(const Sandbox *s, DirectiveId id, Code code, const char *fix, const char *seen,
                 Report *report) {
        if (is_restricting(s->settings + id))
                report_cite(report, &(Citation){ .sandbox = s, .directive = directives + id },
                            &(Finding){ .status = STATUS_FAIL, .code = code, .fix = fix }, "%s", seen);
}

static void forecast_ambient_capabilities(const Sandbox *s, Report *report) {
        uint64_t listed = s->ambient_capabilities.number, lost = listed & ~s->capability_bounding_set.number;
        _cleanup_(strv_done) Strv names = { 0 };

        /* An inverted list means "whatever else there is". */
        for (unsigned i = 0; i <= CAP_LAST_CAP && !capability_in(listed, 62); i++)
                if (capability_in(lost, i))
                        strv_consume(&names, capability_name((int) i));

        _cleanup_free_ char *joined = strv_join(&names, " "),
                            *seen = xformat("the service does not get %s", joined);
        if (names.n > 0)
                fail(s, DIRECTIVE_ambient_capabilities, CODE_GRANT_LOST,
                     "Keep it in CapabilityBoundingSet=, and remove any Protect*= or PrivateDevices= that "
                     "drops it.",
                     seen, report);
}

static void forecast_namespace_paths(const Sandbox *s, Report *report) {
        FOREACH_DIRECTIVE(d)
                if (d->mechanism == BY_NAMESPACE && d->syntax == SYNTAX_PATH &&
                    startswith(sandbox_get(s, d)->word, "/proc/1/ns/"))
                        fail(s, (DirectiveId) (d - directives), CODE_NAMESPACE_PATH, NULL,
                             "that is the host's own namespace", report);

        /* These make systemd prepare the namespaces at all. */
        if (s->version < 254 && !s->private_ipc.on && !s->private_network.on && !s->private_tmp.on &&
            !s->network_namespace_path.on)
                fail(s, DIRECTIVE_ipc_namespace_path, CODE_NAMESPACE_PATH, "Add PrivateIPC=yes.",
                     "systemd before 254 ignores the path where it stands alone", report);
}

static void forecast_unprivileged_manager(const Sandbox *s, Report *report) {
        static const Prefix loopback = { .family = AF_INET, .bytes = { 127, 0, 0, 1 }, .length = 32 },
                            elsewhere = { .family = AF_INET, .bytes = { 192, 0, 2, 251 }, .length = 32 };
        bool denies = false;
        CallFilter filter;

        FOREACH_ELEMENT(address, ((const Prefix *[]){ &loopback, &elsewhere }))
                denies |= setting_covers(&s->ip_address_deny, *address) &&
                        !setting_covers(&s->ip_address_allow, *address);

        call_filter_load(s, &filter);
        if (denies && may_open_family(s, &filter, AF_INET) && call_filter_allows(&filter, "sendto"))
                fail(s, DIRECTIVE_ip_address_deny, CODE_USER_MANAGER_BPF, NULL,
                     "a user's manager cannot filter packets", report);

        /* Later versions imply the user namespace. Where a capability is to go too, the start fails before
         * any probe. */
        if (s->version < 254 && !s->private_users.on && s->capability_bounding_set.number == UINT64_MAX)
                FOREACH_ELEMENT(id,
                                ((const DirectiveId[]){ DIRECTIVE_protect_system, DIRECTIVE_protect_home,
                                                        DIRECTIVE_private_tmp }))
                        fail(s, *id, CODE_USER_MANAGER_NAMESPACE, NULL,
                             "without PrivateUsers=, this user's manager cannot make the namespace", report);
}

void rules_forecast(const Sandbox *s, Evidence *host, Report *report) {
        forecast_mounts(s, host, report);
        if (!host)
                return;

        forecast_ambient_capabilities(s, report);
        forecast_namespace_paths(s, report);

        if (is_restricting(&s->memory_limit))
                (void) conflicts_of_memory_limit(s, report);
        if (is_restricting(&s->ip_address_deny))
                (void) conflicts_of_address_deny(s, report);
        if (s->scope == SCOPE_USER && ask(host, ASK_UID, NULL).value != 0)
                forecast_unprivileged_manager(s, report);
}

void rules_without_probe(const Sandbox *s, Report *report) {
        FOREACH_DIRECTIVE(d)
                if (sandbox_get(s, d)->on && !sandbox_get(s, d)->escaped)
                        report_cite(report, &(Citation){ .sandbox = s, .directive = d },
                                    &(Finding){ .status = STATUS_WARN, .code = CODE_NOT_VERIFIED },
                                    "not verified: no probe can run in this sandbox");
}
