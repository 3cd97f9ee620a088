/* SPDX-License-Identifier: MIT */

/* Directives that filter a call by its arguments, such as RestrictNamespaces= and ProtectClock=. */

/* Most are tried with one argument invalid: the kernel then says EINVAL or the like to any user, before it
 * does anything, and only a filter says otherwise. */

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "generator/lib/unit/address-families.h"
#include "index.h"

#define INVALID UINT64_MAX
#define TRY(c, name, ...) \
        try_call(c, &(Question){ .topic = ASK_CALL, .subject = (name), .arguments = { __VA_ARGS__ } })

static int try_call(const Check *c, const Question *q) {
        return process_has_no_filter(c) ? -EINVAL : c->evidence->ask(c->evidence, q).result;
}

/* A running process may have added a filter of its own, whose answer then comes first. */
static bool is_denied(const Check *c, int result, int denial) {
        return result == -denial ||
                (c->evidence->running && result < 0 && result != -EUNSEEN && !process_has_no_filter(c));
}

static bool expect_denied(Check *c, int result, int denial, const char *what) {
        if (is_denied(c, result, denial) || (result == -EFILTERED && c->run->filter_seen))
                return true;

        if (result == -EFILTERED)
                check_unverified(c, 0, "%s is left to the system call filter, which was not seen in force",
                                 what);
        else if (result == -EUNSEEN || result == -EOPNOTSUPP)
                check_unverified(c, result, "%s cannot be tried safely", what);
        else
                check_not_filtered(c, what);
        return false;
}

/* Where the filters are run in user space, calls that would do something can be tried too. */
#define EXPECT_SIMULATED_DENIED(c, name, ...)                  \
        (!(c)->evidence->running || !system_call_find(name) || \
         expect_denied(c, TRY(c, name, __VA_ARGS__), EPERM, name "()"))

void expect_privileged_call_denied(Check *c, const char *call, const char *what) {
        (void) expect_denied(c, try_call(c, &(Question){ .topic = ASK_PRIVILEGED_CALL, .subject = call }),
                             EPERM, what);
}

void check_restrict_address_families(Check *c) {
        const Strv *list = &c->setting->words;
        bool allow_list = c->setting->allow_list;
        _cleanup_(strv_done) Strv open = { 0 };
        unsigned n_denied = 0;

        int r = TRY(c, "socket", 0, INVALID);
        if (r == -EUNSEEN) {
                check_unverified(c, r, "socket() cannot be tried");
                return;
        }
        if (r == -EFILTERED && !c->evidence->running) {
                if (allow_list && list->n > 0)
                        check_warn(c, CODE_GRANT_LOST,
                                   "Allow socket in the system call filter if the service opens any.",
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
                bool denied = is_denied(c,
                                        TRY(c, "socket", (uint64_t) family->number,
                                            c->evidence->running ? SOCK_STREAM : INVALID),
                                        EAFNOSUPPORT);

                c->entry = family->name;
                if (listed && denied && allow_list && (!c->evidence->running || process_predates_line(c)))
                        check_fail(c, CODE_GRANT_LOST, "Remove the other filter that denies it.",
                                   "%s is allowed by the unit, but denied", family->name);
                else if (listed != allow_list && !denied)
                        strv_add(&open, family->name);
                n_denied += denied;
        }

        c->entry = strv_get(&open, 0);
        if (open.n > 0)
                check_not_enforced(c, "%zu denied families are not filtered, such as %s", open.n,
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
        uint64_t allowed = c->setting->number;
        unsigned n_denied = 0;

        FOREACH_ELEMENT(type, types) {
                if (allowed & type->flag)
                        continue;

                /* unshare() does not take CLONE_PTRACE. */
                if (!expect_denied(c, TRY(c, "unshare", type->flag | CLONE_PTRACE), EPERM, type->what) ||
                    !EXPECT_SIMULATED_DENIED(c, "clone", type->flag, type->flag) ||
                    !EXPECT_SIMULATED_DENIED(c, "setns", 0, type->flag) ||
                    !EXPECT_SIMULATED_DENIED(c, "setns", 0) || !EXPECT_SIMULATED_DENIED(c, "clone3", 0))
                        return;
                n_denied++;
        }

        if (n_denied > 0)
                check_pass(c, "%u namespace types cannot be created", n_denied);
        else
                check_restricts_nothing(c, "every namespace type is allowed");
}

void check_memory_deny_write_execute(Check *c) {
        int r = ask(c->evidence, ASK_WRITE_EXECUTE, NULL).result;

        if (r == WRITE_EXECUTE_WORKS)
                check_not_enforced(c, "memory can be mapped both writable and executable");
        else if (r < 0)
                check_unverified(c, r, "the mapping was refused, perhaps for another reason");
        else
                check_pass(c, "%s refuses memory that is both writable and executable",
                           r == WRITE_EXECUTE_IS_FILTERED ? "a filter" : "the kernel");
}

void check_restrict_realtime(Check *c) {
        if (expect_denied(c, TRY(c, "sched_setscheduler", INVALID, SCHED_FIFO), EPERM,
                          "switching to SCHED_FIFO") &&
            EXPECT_SIMULATED_DENIED(c, "sched_setscheduler", 0, SCHED_RR) &&
            EXPECT_SIMULATED_DENIED(c, "sched_setscheduler", 0, SCHED_DEADLINE))
                check_pass(c, "a filter refuses real-time scheduling");
}

static bool mode_bit_is_denied(Check *c, uint64_t bit, const char *what) {
        return expect_denied(c, TRY(c, "fchmod", INVALID, bit), EPERM, what) &&
                EXPECT_SIMULATED_DENIED(c, "chmod", 0, bit) &&
                EXPECT_SIMULATED_DENIED(c, "fchmodat", 0, 0, bit) &&
                EXPECT_SIMULATED_DENIED(c, "mkdirat", 0, 0, bit) &&
                EXPECT_SIMULATED_DENIED(c, "mknodat", 0, 0, bit) &&
                EXPECT_SIMULATED_DENIED(c, "creat", 0, bit) &&
                EXPECT_SIMULATED_DENIED(c, "open", 0, O_CREAT, bit) &&
                EXPECT_SIMULATED_DENIED(c, "openat", 0, 0, O_CREAT, bit);
}

void check_restrict_suid_sgid(Check *c) {
        if (mode_bit_is_denied(c, S_ISUID, "setting the set-user-ID bit") &&
            mode_bit_is_denied(c, S_ISGID, "setting the set-group-ID bit"))
                check_pass(c, "a filter refuses the set-user-ID and set-group-ID bits");
}

void check_lock_personality(Check *c) {
        /* This value reads the personality, and changes nothing. */
        if (expect_denied(c, TRY(c, "personality", 0xffffffffUL), EPERM, "personality()") &&
            EXPECT_SIMULATED_DENIED(c, "personality", ADDR_NO_RANDOMIZE))
                check_pass(c, "a filter refuses any other personality");
}

void check_protect_clock(Check *c) {
        expect_capability_dropped(c, CAP_SYS_TIME);
        expect_capability_dropped(c, CAP_WAKE_ALARM);
        (void) (expect_denied(c, TRY(c, "clock_adjtime", INVALID), EPERM, "clock_adjtime()") &&
                EXPECT_SIMULATED_DENIED(c, "adjtimex", 0) &&
                EXPECT_SIMULATED_DENIED(c, "clock_settime", 0) &&
                EXPECT_SIMULATED_DENIED(c, "settimeofday", 0));
        check_pass(c, "the clock's calls are filtered and its capabilities dropped");
}
