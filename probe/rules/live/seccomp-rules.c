/* SPDX-License-Identifier: MIT */

/* Directives that filter a call by its arguments. Most are tried with one argument invalid: the kernel then
 * says EINVAL or the like to any user, before it does anything, and only a filter says otherwise. */

#include <linux/capability.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "checks.h"
#include "generator/unit/address-families.h"
#include "probe/evidence/shield.h"

#define PR_GET_MDWE_NUMBER 66

static bool expect_denied(Check *c, int result, int denial, const char *what) {
        if (result == -denial || (result == -EFILTERED && c->sandbox->filter_seen))
                return true;

        if (result == -EFILTERED)
                check_unverified(c, 0, "%s is left to the system call filter, which was not seen in force",
                                 what);
        else
                check_fail(c, FIX_SECCOMP, "%s is not filtered", what);
        return false;
}

void expect_privileged_call_denied(Check *c, int number, const char *what) {
        int r = -EFILTERED;

        /* The kernel answers EPERM itself to whoever lacks the capability, so only the shield tells. */
        if (c->process->seccomp_mode == 0)
                r = -ENOSYS;
        else if (may_call(number)) {
                r = shield_raise();
                if (r < 0) {
                        check_unverified(c, r, "%s cannot be tried safely", what);
                        return;
                }
                r = shielded_call(number);
        }

        (void) expect_denied(c, r, EPERM, what);
}

void check_restrict_address_families(Check *c) {
        const Strv *list = table_row(c->loaded, c->directive->key);
        bool allow_list = streq(c->value, "yes");
        _cleanup_(strv_done) Strv open = { 0 };
        unsigned n_denied = 0;

        if (!may_call(SYS_socket)) {
                if (allow_list && list->n > 1)
                        check_warn(c, "Allow socket in the system call filter if the service opens any.",
                                   "no family is usable, because socket() is denied");
                if (expect_denied(c, -EFILTERED, EAFNOSUPPORT, "socket()"))
                        check_pass(c, "the system call filter denies socket() altogether");
                return;
        }

        FOREACH_ARRAY(family, address_families, n_address_families) {
                bool listed = false;

                STRV_FOREACH(name, list)
                        listed = listed || address_family_from_name(*name) == family->number;
                if (address_family_name(family->number) != family->name)
                        continue;

                /* With an invalid type no socket is made, and no module is loaded for the family. */
                bool denied = TRY_CALL(SYS_socket, family->number, -1, 0) == -EAFNOSUPPORT;

                c->entry = family->name;
                if (listed == allow_list && denied && allow_list)
                        check_fail(c, "Remove the other filter that denies it.",
                                   "%s is allowed by the unit, but denied", family->name);
                else if (listed != allow_list && !denied)
                        strv_add(&open, family->name);
                n_denied += denied;
        }

        c->entry = strv_get(&open, 0);
        if (open.n > 0)
                check_fail(c, NULL, "%zu denied families are not filtered, such as %s", open.n,
                           strv_contains(&open, "AF_INET") ? "AF_INET" : c->entry);
        else if (n_denied > 0)
                check_pass(c, "socket() is refused for %u families", n_denied);
}

void check_restrict_namespaces(Check *c) {
        static const struct {
                const char *what;
                unsigned long flag;
        } types[] = {
                { "creating a cgroup namespace", CLONE_NEWCGROUP },
                { "creating an ipc namespace", CLONE_NEWIPC },
                { "creating a net namespace", CLONE_NEWNET },
                { "creating a mnt namespace", CLONE_NEWNS },
                { "creating a pid namespace", CLONE_NEWPID },
                { "creating a user namespace", CLONE_NEWUSER },
                { "creating a uts namespace", CLONE_NEWUTS },
        };
        uint64_t allowed = table_get_u64(c->loaded, c->directive->key);
        unsigned n_denied = 0;

        FOREACH_ELEMENT(type, types) {
                if (allowed & type->flag)
                        continue;

                /* unshare() does not take CLONE_PTRACE. */
                if (!expect_denied(c, TRY_CALL(SYS_unshare, type->flag | CLONE_PTRACE), EPERM, type->what))
                        return;
                n_denied++;
        }

        if (n_denied > 0)
                check_pass(c, "%u namespace types cannot be created", n_denied);
        else
                check_info(c, "every namespace type is allowed");
}

void check_memory_deny_write_execute(Check *c) {
        const int protection = PROT_READ | PROT_WRITE | PROT_EXEC;

        if (TRY_CALL(SYS_mmap, 0L, 0L, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L) == -EPERM) {
                check_pass(c, "a filter refuses memory that is both writable and executable");
                return;
        }

        /* From 254 on Linux 6.3, systemd uses the kernel's own switch instead of a filter. */
        void *page = mmap(NULL, 1, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        int error = page == MAP_FAILED ? negative_errno() : 0;

        if (error == 0)
                check_fail(c, NULL, "memory can be mapped both writable and executable");
        else if (error == -EACCES && TRY_CALL(SYS_prctl, PR_GET_MDWE_NUMBER, 0L, 0L, 0L, 0L) != 0)
                check_pass(c, "the kernel refuses memory that is both writable and executable");
        else
                check_unverified(c, error, "the mapping was refused for another reason");
}

void check_restrict_realtime(Check *c) {
        if (expect_denied(c, TRY_CALL(SYS_sched_setscheduler, -1, (long) SCHED_FIFO, NULL), EPERM,
                          "switching to SCHED_FIFO"))
                check_pass(c, "a filter refuses real-time scheduling");
}

void check_restrict_suid_sgid(Check *c) {
        if (expect_denied(c, TRY_CALL(SYS_fchmod, -1, (long) S_ISUID), EPERM,
                          "setting the set-user-ID bit") &&
            expect_denied(c, TRY_CALL(SYS_fchmod, -1, (long) S_ISGID), EPERM,
                          "setting the set-group-ID bit"))
                check_pass(c, "a filter refuses the set-user-ID and set-group-ID bits");
}

void check_lock_personality(Check *c) {
        /* This value only asks. */
        if (expect_denied(c, TRY_CALL(SYS_personality, 0xffffffffUL), EPERM, "personality()"))
                check_pass(c, "a filter refuses any other personality");
}

void check_protect_clock(Check *c) {
        expect_capability_dropped(c, CAP_SYS_TIME);
        expect_capability_dropped(c, CAP_WAKE_ALARM);
        (void) expect_denied(c, TRY_CALL(SYS_clock_adjtime, -1, NULL), EPERM, "clock_adjtime()");
        check_pass(c, "the clock's calls are filtered and its capabilities dropped");
}
