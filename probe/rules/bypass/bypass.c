/* SPDX-License-Identifier: MIT */

/* Runs the searches for bypasses, and joins the findings that have one cause. */

#include <linux/capability.h>

#include "brokers.h"
#include "bypass.h"
#include "equivalent-calls.h"
#include "peers.h"

static bool knows_every_setting(const Sandbox *s) {
        FOREACH_ELEMENT(setting, s->settings)
                if (setting->unknown)
                        return false;
        return true;
}

static void append(char **text, const char *between, const char *more) {
        replace_string(text, xformat("%s%s%s", *text, between, more));
}

/* What comes of running as root is one finding, because it has one cause. */
static void report_bypasses(const Search *search, Bypass *brokers, Bypass *peer) {
        if (search->credentials.root_user && brokers->finding.code == CODE_BROKER_SOCKET) {
                if (peer->undone) {
                        append(&brokers->seen, "; and ", peer->seen);
                        append(&brokers->fix, " ", peer->fix);
                        peer->undone = NULL;
                }
                append(&brokers->fix, " ", "Or set User=, if it can do without root.");
        } else if (peer->undone && !capability_in(search->credentials.capabilities, CAP_SYS_PTRACE))
                append(&peer->fix, " ", "Or run it as a user of its own.");

        bypass_report(search, brokers);
        bypass_report(search, peer);
}

/* systemd leaves root a few of the kernel's own mounts writable in every unit. That hardly matters where the
 * service can have any program started. */
static void demote_writable_kernel_mounts(Report *report) {
        FOREACH_FINDING(f, report)
                if (f->status == STATUS_WARN &&
                    (f->code == CODE_STAYS_WRITABLE || f->code == CODE_LATE_MOUNT) &&
                    streq(f->directive, directives[DIRECTIVE_protect_kernel_tunables].key))
                        f->status = STATUS_INFO;
}

void rules_bypass(const Sandbox *sandbox, Evidence *evidence, Report *report) {
        /* A setting that is not known may be just the one that prevents a bypass. */
        if (sandbox->is_partial || sandbox->system_call_filter.unknown ||
            (!evidence && !knows_every_setting(sandbox)))
                return;

        _cleanup_(search_done) Search search;
        _cleanup_(bypass_done) Bypass brokers = { 0 }, peer = { 0 };
        size_t n_before = report->n_findings;

        search_init(&search, sandbox, evidence, report);

        find_brokers(&search, &brokers);
        find_peers(&search, &peer);
        report_bypasses(&search, &brokers, &peer);
        find_equivalent_calls(&search, brokers.finding.code == CODE_BROKER_SOCKET);

        if (evidence && evidence->expired)
                report->n_findings = n_before;
        else if (brokers.finding.code == CODE_BROKER_SOCKET && search.credentials.root_user)
                demote_writable_kernel_mounts(report);
}
