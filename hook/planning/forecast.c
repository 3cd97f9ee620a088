/* SPDX-License-Identifier: MIT */

/* The evidence is of the host's files, as the service's user would find them. */

#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "forecast.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/gate/no-probe.h"
#include "hook/process/observer.h"
#include "no-probe-findings.h"
#include "planner.h"
#include "probe/rules/forecast/forecast.h"

#define ID_UNKNOWN UINT64_MAX

static bool is_named(const char *wanted, const char *name, uint64_t id) {
        uint64_t number;

        return parse_u64(wanted, 10, &number) >= 0 ? number == id : streq(wanted, name);
}

/* From the local files alone, because NSS may be waiting for a service. */
static void look_up_ids(const Sandbox *s, Accessor *a) {
        _cleanup_(fclosep) FILE *users = fopen("/etc/passwd", "re"), *groups = fopen("/etc/group", "re");
        const char *wanted = s->user.on || s->dynamic_user.on ? s->user.word : "0";
        _cleanup_free_ char *name = NULL;

        for (const struct passwd *user; users && !name && (user = fgetpwent(users));)
                if (is_named(wanted, user->pw_name, user->pw_uid)) {
                        a->uid = user->pw_uid;
                        a->gid = s->group.on ? ID_UNKNOWN : user->pw_gid;
                        name = xstrdup(user->pw_name);
                }

        for (const struct group *group; groups && (group = fgetgrent(groups));) {
                bool member = false;

                if (is_named(s->group.word, group->gr_name, group->gr_gid))
                        a->gid = group->gr_gid;
                STRV_FOREACH(word, &s->supplementary_groups.words)
                        member = member || is_named(*word, group->gr_name, group->gr_gid);
                for (char **each = group->gr_mem; name && s->user.on && *each; each++)
                        member = member || streq(*each, name);
                if (member)
                        strv_consume(&a->groups, xformat("%u", group->gr_gid));
        }
}

static void forecast_probe(const Sandbox *s, Report *report) {
        _cleanup_(held_process_done) HeldProcess self = { 0 };

        if (held_process_open(getpid(), &self) < 0) {
                rules_forecast(s, /* host= */ NULL, report);
                return;
        }

        _cleanup_(observer_done) Observer host = { .process = &self, .manager = &self };
        observer_init(&host);

        if (s->scope == SCOPE_SYSTEM && s->no_exec_paths.on) {
                /* The first question about a path makes it load our own credentials. Only a user's service
                 * has those. */
                free(ask(&host.evidence, ASK_RESOLVED, "/").text);
                accessor_done(&host.accessor);
                host.accessor = (Accessor){ .uid = ID_UNKNOWN,
                                            .gid = ID_UNKNOWN,
                                            .capabilities = sandbox_credentials(s).capabilities,
                                            .in_host_users = true };
                look_up_ids(s, &host.accessor);
        }
        rules_forecast(s, &host.evidence, report);
}

/* The mount rules take each of them for writable. */
static bool has_read_only_directory(const Sandbox *s) {
        FOREACH_ELEMENT(setting, s->directory_settings)
                FOREACH_ENTRY(entry, setting)
                        if (streq(entry->options, "ro"))
                                return true;
        return false;
}

static int rules_of_next_start(const PlanInput *in, Plan *plan, void *tree) {
        _cleanup_(slice_cache_done) Map slices = { 0 };
        const UnitText *text = &in->subject->text;
        const UnitContext unit = plan_input_context(in);
        Sandbox *s = &plan->sandbox;
        const Limits limits = limits_of_unit(tree, &unit, text, s, &slices);
        const NoProbe no_probe = no_probe_find(text, &unit, s, &limits);

        if (no_probe.key) {
                report_no_probe(text, &no_probe, &plan->report);
                rules_without_probe(s, &plan->report);
                return 0;
        }

        if (s->ip_address_deny.on)
                slices_add_allowed_addresses(tree, &unit, text, s);
        if (has_read_only_directory(s))
                strv_done(&s->directories);
        forecast_probe(s, &plan->report);
        return 0;
}

void forecast_next_start(const UnitTree *tree, const Subject *subject, unsigned version, Report *ret) {
        (void) judge_unit(
                &(PlanInput){ .purpose = PLAN_FOR_FORECAST, .subject = subject, .version = version },
                rules_of_next_start, (void *) tree, ret);
}
