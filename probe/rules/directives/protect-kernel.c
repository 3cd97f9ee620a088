/* SPDX-License-Identifier: MIT */

/* The kernel's own interfaces: ProtectKernel*=, ProtectControlGroups= and /proc. */

#include <linux/capability.h>
#include <sys/socket.h>
#include <unistd.h>

#include "index.h"
#include "path-entries.h"
#include "probe/rules/bypass/restrictions.h"
#include "probe/rules/proc-bypass.h"

#define SYSTEM_BUS "/run/dbus/system_bus_socket"

void check_protect_kernel_tunables(Check *c) {
        _cleanup_(tally_done) Tally masked = { 0 };

        test_implied_paths(c, RULE_INACCESSIBLE, test_inaccessible, &masked);
        check_implied_read_only(c);
}

void check_protect_kernel_modules(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_implied_paths(c, RULE_INACCESSIBLE, test_inaccessible, &tally);
        expect_capability_dropped(c, CAP_SYS_MODULE);
        expect_privileged_call_denied(c, "finit_module", "loading a module");
        check_pass(c, "module calls are filtered, CAP_SYS_MODULE is dropped, and no module file is visible");
}

void check_protect_kernel_logs(Check *c) {
        _cleanup_(tally_done) Tally tally = { 0 };

        test_implied_paths(c, RULE_INACCESSIBLE, test_inaccessible, &tally);
        expect_capability_dropped(c, CAP_SYSLOG);
        expect_privileged_call_denied(c, "syslog", "syslog()");
        check_pass(c, "syslog() is filtered, CAP_SYSLOG is dropped, and no kmsg file is accessible");
}

void check_protect_control_groups(Check *c) {
        if (!streq(c->setting->word, "yes") && expect_own_namespace(c, "cgroup") &&
            streq(c->setting->word, "private"))
                check_pass(c, "the service has a cgroup namespace of its own");
        if (!streq(c->setting->word, "private"))
                check_implied_read_only(c);
}

/* False if there is no /proc to judge, which hides at least as much. */
static bool proc_is_there(Check *c) {
        const Mount *proc = mount_table_find(&c->tree->mounts, "/proc");
        int r = proc ? (streq(proc->type, "proc") ? 0 : -ENOENT) :
                       ask(c->evidence, ASK_FILE, "/proc/self/status").result;

        if (r == -ENOENT || r == -EACCES)
                check_info(c, "/proc is not accessible at all");
        else if (r < 0)
                check_unverified(c, r, "cannot look at /proc");
        return r >= 0;
}

static Credentials process_credentials(const Check *c) {
        _cleanup_(answer_done) Answer groups = ask(c->evidence, ASK_GROUPS, NULL);

        return (Credentials){
                .root_user = process_uid(c) == 0,
                .root_group = ask(c->evidence, ASK_GID, NULL).value == 0 || word_in("0", groups.text ?: ""),
                .capabilities = process_has_own_namespace(c, "user") > 0 ?
                        0 :
                        ask(c->evidence, ASK_EFFECTIVE_SET, NULL).value,
        };
}

/* The manager answers GetUnitProcesses() for any user. */
static void note_command_lines_on_bus(Check *c) {
        if (may_open_family(c->sandbox, &c->run->filter, AF_UNIX) &&
            call_filter_allows(&c->run->filter, "connect") &&
            ASK(c->evidence, ASK_ACCESS, .subject = SYSTEM_BUS, .arguments = { W_OK }).result >= 0)
                check_note(c, CODE_PROCESSES_ON_BUS,
                           c->sandbox->root_directory.on ?
                                   "Add InaccessiblePaths=-+/run/dbus, unless the service needs D-Bus." :
                                   codes[CODE_PROCESSES_ON_BUS].fix,
                           "the manager still lists the command lines of all processes to it, over D-Bus");
}

/* The option does not bind everybody, so look at another's process too. */
static void try_to_see_pid_1(Check *c, const char *option) {
        const Credentials credentials = process_credentials(c);
        int r = ask(c->evidence, ASK_OPEN, "/proc/1/comm").result;

        if (r == -EUNSEEN)
                r = protect_proc_is_bypassed(c->sandbox, &credentials) ? 0 : -ENOENT;

        /* Any other error is not the option's doing. */
        if (r == -ENOENT || r == -EPERM) {
                check_pass(c, "/proc is mounted with %s, and PID 1 is hidden", option);
                note_command_lines_on_bus(c);
        } else if (r < 0)
                check_unverified(c, r, "/proc is mounted with %s, but PID 1 cannot be tried", option);
        else
                protect_proc_report_bypass(c->sandbox, &credentials, c->evidence->running, c->run->report);
}

void check_protect_proc(Check *c) {
        if (!proc_is_there(c))
                return;

        const Mount *proc = mount_table_find(&c->tree->mounts, "/proc");
        _cleanup_free_ char *option = xformat("hidepid=%s", c->setting->word);

        c->path = "/proc";
        if (!proc)
                check_unverified(c, c->tree->mounts_error, "cannot read the mount options of /proc");
        else if (c->evidence->running && !has_option(proc->super_options, option) &&
                 !process_predates_line(c) && process_has_own_namespace(c, "pid") > 0)
                check_info(c, "/proc has no hidepid=, but the process has a PID namespace of its own");
        else if (!has_option(proc->super_options, option) && c->tree->own_namespace > 0 &&
                 !c->evidence->running)
                check_fail(c, isempty(c->host->container) ? CODE_PROC_OPTIONS : CODE_HOST_CONTAINER, NULL,
                           "/proc is not mounted with %s", option);
        else if (!has_option(proc->super_options, option))
                check_not_enforced(c, "/proc is not mounted with %s", option);
        else if (ask(c->evidence, ASK_PID, NULL).value == 1)
                check_pass(c, "/proc is mounted with %s, in a PID namespace that has no other process",
                           option);
        else if (c->sandbox->private_pids.on && c->sandbox->version > KNOWN_SYSTEMD_VERSION &&
                 !c->evidence->running)
                check_pass(c,
                           "/proc is mounted with %s, and PrivatePIDs= leaves ExecStart= no other process "
                           "to see",
                           option);
        else
                try_to_see_pid_1(c, option);
}

void check_proc_subset(Check *c) {
        if (!proc_is_there(c))
                return;

        int r = ask(c->evidence, ASK_FILE, "/proc/version").result;
        if (r == -ENOENT)
                check_pass(c, "/proc shows processes only");
        else if (r == -EUNSEEN)
                check_unverified(c, r, "cannot look into /proc");
        else
                check_not_enforced(c, "/proc shows more than processes, such as /proc/version");
}
