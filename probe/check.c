/* SPDX-License-Identifier: MIT */

#include "check.h"
#include "checks/checks.h"

/* Enough to mend a list by, and too few to run into journald's rate limit. */
#define PROBLEMS_SHOWN_MAX 40

const char MEND_SECCOMP[] =
        "The host skipped the seccomp filter: check the kernel's CONFIG_SECCOMP_FILTER, that systemd has "
        "+SECCOMP, and that $SYSTEMD_SECCOMP is not 0.";

bool check_is_user_service(const Check *c) {
        return table_is(&c->plan->host, "Scope", "user");
}

static const char *mend_for_host(const Check *c) {
        switch (c->directive->mechanism) {
        case BY_MOUNT:
                if (c->tree->own_namespace > 0)
                        return "Remove the setting that overrides it on this path.";
                /* fall through */
        case BY_NAMESPACE:
                return check_is_user_service(c) ? "A user manager needs PrivateUsers=yes and unprivileged "
                                                  "user namespaces for this; or make it a system service." :
                                                  "The host refused the namespace: give the container "
                                                  "CAP_SYS_ADMIN, or use a kernel that has it.";
        case BY_SECCOMP:
                return MEND_SECCOMP;
        case BY_LSM:
                return "Enable the security module in the kernel and load the policy, or remove the line.";
        case BY_CGROUP:
                return "Make the controller available: see cgroup_disable= on the kernel command line, "
                       "DisableControllers= in the "
                       "parent slices, and Delegate= of the user manager or container.";
        case BY_BPF:
        case BY_LIBBPF:
                if (check_is_user_service(c))
                        return "A user manager cannot attach BPF programs: make it a system service, or use "
                               "another directive.";
                return table_is(&c->plan->host, "BpfFramework", "no") &&
                                c->directive->mechanism == BY_LIBBPF ?
                        "This systemd is built without its BPF framework: upgrade it, or use another "
                        "directive." :
                        "Check that no parent slice allows it, and that the kernel and systemd may use BPF "
                        "here (cgroup v2, libbpf, the bpf LSM).";
        default:
                return "Something outside the unit changed it (PAM, or a manager that lacks the privilege): "
                       "mend that, or remove the line.";
        }
}

static bool value_has_entry(const char *value, const char *entry) {
        for (const char *p = value; (p = strstr(p, entry)); p++)
                if (strchr(WHITESPACE "\"':", p[strlen(entry)]) &&
                    (p == value || strchr(WHITESPACE "\"':-+~", p[-1])))
                        return true;
        return false;
}

static const char *origin(const Check *c) {
        const char *last = "", *of_entry = NULL;

        FOREACH_ROW(row, table_record(&c->plan->promises, c->directive->key)) {
                last = strv_get(row, 0);
                if (!isempty(c->entry) && value_has_entry(strv_get(row, 1), c->entry))
                        of_entry = last;
        }
        return of_entry ?: last;
}

_printf_(3, 0) static void add_note(Check *c, Status status, const char *format, va_list ap) {
        _cleanup_free_ char *text = xvformat(format, ap);

        report_add(&c->sandbox->plan->report, status, c->directive->name, c->directive->key, "%s", text);
}

_printf_(4, 0) static void add_problem(Check *c, Status status, const char *mend, const char *format,
                                       va_list ap) {
        Report *report = &c->sandbox->plan->report;

        if (++c->n_problems > PROBLEMS_SHOWN_MAX) {
                /* The verdict must not depend on which of them came first. */
                Finding *last = report->findings + report->n_findings - 1;

                if (status <= last->status)
                        return;
        }

        _cleanup_free_ char *seen = xvformat(format, ap);
        report_add(report, status, c->directive->name, c->directive->key, "%s (%s).%s%s", seen, origin(c),
                   isempty(mend) ? "" : " ", mend);
}

void check_pass(Check *c, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        if (!c->unverified)
                add_note(c, STATUS_PASS, format, ap);
        va_end(ap);
}

void check_info(Check *c, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add_note(c, STATUS_INFO, format, ap);
        va_end(ap);
}

void check_fail(Check *c, const char *mend, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add_problem(c, STATUS_FAIL, mend ?: mend_for_host(c), format, ap);
        va_end(ap);
}

void check_warn(Check *c, const char *mend, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        add_problem(c, STATUS_WARN, mend ?: mend_for_host(c), format, ap);
        va_end(ap);
}

void check_unverified(Check *c, int error, const char *format, ...) {
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *what = xvformat(format, ap);
        va_end(ap);

        c->unverified = true;
        if (error == 0)
                check_warn(c, "", "not verified: %s", what);
        else
                check_warn(c, "", "not verified: %s: %s", what,
                           error == -EFILTERED ? "the unit's filter denies a call that the test needs" :
                                                 strerror(-error));
}

void check_unknown_value(Check *c) {
        check_unverified(c, 0, "the value \"%s\" is newer than this check", c->value);
}

static void run_check(Sandbox *sandbox, const Directive *d) {
        const Plan *plan = sandbox->plan;
        Check c = {
                .sandbox = sandbox,
                .directive = d,
                .plan = plan,
                .loaded = &plan->loaded,
                .tree = &sandbox->tree,
                .process = &sandbox->process,
                .record = table_record(&plan->loaded, directive_property(d)),
                .value = table_get(&plan->loaded, directive_property(d)),
        };
        size_t n_before = plan->report.n_findings;

        if (sandbox->unreachable)
                check_unverified(&c, 0, "no probe can run in this sandbox");
        else if (d->check)
                d->check(&c);
        else
                check_unverified(&c, 0, "there is no test for this directive");

        if (c.n_problems > PROBLEMS_SHOWN_MAX)
                check_info(&c, "%u findings in all, of which the first are shown", c.n_problems);
        if (plan->report.n_findings == n_before)
                check_info(&c, "nothing that it covers exists in this sandbox");
}

static void run_checks(Sandbox *sandbox) {
        FOREACH_DIRECTIVE(d)
                if (table_has(&sandbox->plan->promises, d->key))
                        run_check(sandbox, d);
}

void checks_run_outside(Plan *plan) {
        run_checks(&(Sandbox){ .plan = plan, .unreachable = true });
}

void checks_run(Plan *plan, bool thorough) {
        Sandbox sandbox = { .plan = plan, .thorough = thorough };

        process_inspect(&sandbox.process);
        if (sandbox.process.seccomp_mode == 0)
                calls_allow_all();
        file_tree_load(plan, &sandbox.tree);
        run_checks(&sandbox);

        FOREACH_ARRAY(promise, plan->promises.records, plan->promises.n_records)
                if (!directive_find((*promise)->key))
                        report_add(&plan->report, STATUS_WARN, "unknown_directive", (*promise)->key,
                                   "not verified: the probe is older than the hook");

        warn_if_mounts_can_be_undone(&sandbox);
        file_tree_done(&sandbox.tree);
}
