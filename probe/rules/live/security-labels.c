/* SPDX-License-Identifier: MIT */

/* The label that a security module gave the process, and whether the module enforces it. */

#include "checks.h"

#define APPARMOR_STACK_SEPARATOR "//&"

static const char *wanted_label(const Check *c) {
        return strv_get(c->record->rows, 1);
}

/* Returns "" if the module is off, and NULL, with a finding, if there is no telling. */
static char *read_label(Check *c) {
        _cleanup_free_ char *path = xformat("/proc/self/attr/%s/current", c->directive->subject);
        char *label = NULL;

        int r = read_attribute(path, &label);
        if (r == -ENOENT)
                r = read_attribute("/proc/self/attr/current", &label);
        if (r == -EINVAL || (r == -ENOENT && c->tree->mounts_error == 0))
                return xstrdup("");
        if (r < 0)
                check_unverified(c, r, "cannot read the %s label", c->directive->subject);
        return label;
}

static void report_other_label(Check *c, const char *label) {
        if (streq(c->value, "yes"))
                check_warn(c, NULL, "the label %s is not applied, which its \"-\" allows", wanted_label(c));
        else
                check_fail(c, NULL, "the %s label is %s, not %s", c->directive->subject,
                           isempty(label) ? "unset" : label, wanted_label(c));
}

static void report_label(Check *c, const char *label) {
        check_pass(c, "the %s label is %s", c->directive->subject, label);
}

/* A process does not see the name of the policy namespace that it is in, so ":namespace:" is left out. */
static void split_apparmor_stack(const char *stack, Strv *ret) {
        _cleanup_free_ char *copy = xstrdup(startswith(stack, "&") ?: stack);

        for (char *name = copy, *next; name; name = next) {
                next = strstr(name, APPARMOR_STACK_SEPARATOR);
                if (next) {
                        *next = '\0';
                        next += strlen(APPARMOR_STACK_SEPARATOR);
                }

                const char *colon = name[0] == ':' ? strchr(name + 1, ':') : NULL;
                strv_add(ret, colon ? startswith(colon, "://") ?: colon + 1 : name);
        }
}

static bool apparmor_stack_has(const char *stack, const char *wanted) {
        _cleanup_(strv_done) Strv present = { 0 }, required = { 0 };

        split_apparmor_stack(stack, &present);
        split_apparmor_stack(wanted, &required);
        STRV_FOREACH(name, &required)
                if (!strv_contains(&present, *name))
                        return false;
        return true;
}

void check_apparmor_profile(Check *c) {
        _cleanup_free_ char *label = read_label(c);
        if (!label)
                return;

        /* "STACK (MODE)", or just "unconfined". */
        const char *mode = endswith(label, ")") ? strrchr(label, ' ') : NULL;
        _cleanup_free_ char *stack = xformat("%.*s", (int) (strlen(label) - strlen(mode ?: "")), label);

        if (streq(wanted_label(c), "unconfined"))
                check_info(c, "the unit asks for no confinement");
        else if (!apparmor_stack_has(stack, wanted_label(c)))
                report_other_label(c, label);
        else if (mode && STR_IN_SET(mode, " (enforce)", " (kill)"))
                report_label(c, label);
        else
                check_warn(c, "Load the profile in enforce mode.", "the label is %s", label);
}

static void report_selinux_mode(Check *c, const char *label) {
        _cleanup_(strv_done) Strv fields = { 0 };

        strv_split(&fields, label, ":");
        if (table_is(&c->plan->host, "SELinuxEnforcing", "no"))
                check_warn(c, "Run \"setenforce 1\", and set SELINUX=enforcing in /etc/selinux/config.",
                           "the label is %s, but SELinux is in permissive mode", label);
        else if (table_is(&c->plan->host, "SELinuxPermissiveDomain", "yes"))
                check_warn(c, "Enforce it with \"semanage permissive --delete\".",
                           "the label is %s, but %s is a permissive domain", label, strv_get(&fields, 2));
        else
                report_label(c, label);
}

void check_selinux_context(Check *c) {
        const Table *host = &c->plan->host;

        _cleanup_free_ char *label = read_label(c);
        if (!label)
                return;

        if (table_has(host, "SELinuxError"))
                check_unverified(c, -(int) table_get_u64(host, "SELinuxError"),
                                 "the label is %s, and the hook cannot query the policy", label);
        else if (!isempty(label) && table_is(host, "SELinuxLabel", label))
                report_selinux_mode(c, label);
        else
                report_other_label(c, label);
}

void check_smack_process_label(Check *c) {
        _cleanup_free_ char *label = read_label(c);
        if (!label)
                return;

        if (streq(label, wanted_label(c)))
                report_label(c, label);
        else
                report_other_label(c, label);
}
