/* SPDX-License-Identifier: MIT */

/* Calls the rule of each directive that is on, and then the rules about the sandbox as a whole. */

#include "rules.h"
#include "generator/lib/policy/opt-in.h"
#include "probe/rules/bypass/bypass.h"
#include "probe/rules/directives/index.h"
#include "second-mounts.h"

static void (*const rules[_DIRECTIVE_MAX])(Check *c) = {
#define RULE(member, function) [DIRECTIVE_##member] = (function),
#include "probe/rules/directives/index.def"
#undef RULE
};

static bool looks_at_files(const Directive *d) {
        return d->mechanism == BY_MOUNT || d->mechanism == BY_LSM || d->syntax == SYNTAX_FILE_SYSTEMS ||
                d == directives + DIRECTIVE_device_policy || d == directives + DIRECTIVE_device_allow;
}

/* The mount table cannot be seen, as when a running process has changed its root. */
static void check_paths_without_mounts(Check *c) {
        if (c->tree->own_namespace == 0 && c->setting != &c->sandbox->root_directory)
                check_not_enforced(c, "the service is in the host's mnt namespace");
        else
                check_unverified(c, -EUNSEEN, "cannot look at its files");
}

static void run_check(Run *run, const Directive *d) {
        Check c = check_begin(run, d);
        size_t n_before = run->report->n_findings;

        if (c.setting->unknown)
                check_unknown_value(&c);
        else if (!rules[d - directives])
                check_unverified(&c, 0, "there is no test for this directive");
        else {
                c.tree = looks_at_files(d) ? run_tree(run) : NULL;
                if (c.tree && c.tree->mounts_error == -EUNSEEN && d->mechanism == BY_MOUNT && !d->subject)
                        check_paths_without_mounts(&c);
                else
                        rules[d - directives](&c);
        }

        c.entry = c.path = NULL;
        if (run->evidence->expired) {
                run->report->n_findings = n_before;
                check_unverified(&c, 0, "the probe ran out of time");
        } else if (run->report->n_findings == n_before && !c.unverified)
                check_info(&c, "nothing that it covers exists in this sandbox");
}

static void report_unseen(const Run *run) {
        _cleanup_free_ char *keys = strv_join(&run->unseen, "=, ");

        if (run->unseen.n > 0)
                report_add(run->report,
                           &(Finding){ .status = run->unseen_is_new ? STATUS_WARN : STATUS_INFO,
                                       .fix = run->unseen_is_new ?
                                               "Restart the service, or use --read-filters." :
                                               NULL,
                                       .code = CODE_NOT_VISIBLE,
                                       .name = "not_visible",
                                       .directive = KEY_OPT_IN },
                           "not verified, because it cannot be seen from outside%s: %s=",
                           run->unseen_is_new ? ", and the unit has changed since the start" : "", keys);
}

/* Under PermissionsStartOnly=, for one, the probe can do what ExecStart= cannot. */
static bool speaks_for_service(const Run *run) {
        FOREACH_ELEMENT(setting, run->sandbox->settings)
                if (setting->escaped)
                        return run->evidence->running;
        return true;
}

void rules_run(const Sandbox *sandbox, const Host *host, Evidence *evidence, Report *report) {
        _cleanup_(run_done)
                Run run = { .sandbox = sandbox, .host = host, .evidence = evidence, .report = report };

        call_filter_load(sandbox, &run.filter);

        /* A running process speaks for itself, even where the probe's sandbox would differ from it. */
        FOREACH_DIRECTIVE(d)
                if (sandbox_get(sandbox, d)->on && (evidence->running || !sandbox_get(sandbox, d)->escaped))
                        run_check(&run, d);

        if (evidence->running)
                check_own_directories(&run);
        if (!evidence->expired) {
                warn_if_mounts_can_be_undone(&run);
                warn_of_second_mounts(&run);
                warn_of_kept_groups(&run);
                rules_bypass(sandbox, speaks_for_service(&run) ? evidence : NULL, report);
        }
        report_unseen(&run);
}
