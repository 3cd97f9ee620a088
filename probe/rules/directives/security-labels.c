/* SPDX-License-Identifier: MIT */

/* AppArmorProfile=, SELinuxContext= and SmackProcessLabel=: the label, and whether it is enforced. */

#include "index.h"

#define APPARMOR_STACK_SEPARATOR "//&"

/* Returns "" if the module is off, and NULL, with a finding, if there is no telling. */
static char *read_label(Check *c) {
        _cleanup_free_ char *path = xformat("attr/%s/current", c->directive->subject);
        char *label = NULL;

        int r = ask_text(c->evidence, ASK_PROCESS_FILE, path, &label);
        if (r == -ENOENT)
                r = ask_text(c->evidence, ASK_PROCESS_FILE, "attr/current", &label);
        if (r == -EINVAL || (r == -ENOENT && c->tree->mounts_error == 0))
                return xstrdup("");
        if (r < 0)
                check_unverified(c, r, "cannot read the %s label", c->directive->subject);
        return label;
}

static void report_other_label(Check *c, const char *label) {
        if (c->setting->optional)
                check_warn(c, CODE_HOST_SECURITY_MODULE, codes[CODE_HOST_SECURITY_MODULE].fix,
                           "the label %s is not applied, which its \"-\" allows", c->setting->word);
        else
                check_not_enforced(c, "the %s label is %s, not %s", c->directive->subject,
                                   isempty(label) ? "unset" : label, c->setting->word);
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

        if (streq(c->setting->word, "unconfined"))
                check_restricts_nothing(c, "the unit asks for no confinement");
        else if (c->evidence->running && !apparmor_stack_has(stack, c->setting->word) &&
                 startswith(startswith(stack, c->setting->word) ?: "", "//"))
                check_info(c, "the process has changed to %s, which is part of its profile", label);
        else if (!apparmor_stack_has(stack, c->setting->word))
                report_other_label(c, label);
        else if (mode && STR_IN_SET(mode, " (enforce)", " (kill)"))
                report_label(c, label);
        else
                check_warn(c, CODE_NOT_ENFORCING,
                           "Load the profile in enforce mode, once its log shows no denial.",
                           "the label is %s", label);
}

static void report_selinux_mode(Check *c, const char *label) {
        _cleanup_(strv_done) Strv fields = { 0 };

        strv_split(&fields, label, ":");
        if (c->host->selinux_permissive)
                check_warn(c, CODE_NOT_ENFORCING,
                           "Set SELINUX=enforcing in /etc/selinux/config, once the audit log shows no "
                           "denial: it applies to every service.",
                           "the label is %s, but SELinux is in permissive mode", label);
        else if (c->host->selinux_permissive_domain)
                check_warn(c, CODE_NOT_ENFORCING,
                           "Run \"semanage permissive --delete\", once its audit log shows no denial.",
                           "the label is %s, but %s is a permissive domain", label, strv_get(&fields, 2));
        else
                report_label(c, label);
}

void check_selinux_context(Check *c) {
        _cleanup_free_ char *label = read_label(c);
        if (!label)
                return;

        if (c->host->selinux_error < 0)
                check_unverified(c, c->host->selinux_error,
                                 "the label is %s, and the hook cannot query the policy", label);
        else if (!isempty(label) && streq(c->host->selinux_label, label))
                report_selinux_mode(c, label);
        else
                report_other_label(c, label);
}

void check_smack_process_label(Check *c) {
        _cleanup_free_ char *label = read_label(c);
        if (!label)
                return;

        if (streq(label, c->setting->word))
                report_label(c, label);
        else
                report_other_label(c, label);
}
