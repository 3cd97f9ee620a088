/* SPDX-License-Identifier: MIT */

/* SystemCallFilter=, SystemCallErrorNumber= and SystemCallArchitectures=. */

#include <signal.h>

#include "checks.h"
#include "probe/evidence/shield.h"

#define TRIALS_MAX 1024

/* Kept in memory that a child shares, so that its death loses nothing. */
typedef struct Trials {
        const SystemCall *calls[TRIALS_MAX];
        int answers[TRIALS_MAX]; /* What came back: an errno (ENOSYS is the shield's), or ANSWER_KILL. */
        size_t n, next;
        int error;
} Trials;

/* The manager leaves a call with an answer of its own out of an allow list, so only the unit file tells. */
static bool has_hidden_answer(const Check *c, const char *answer) {
        return strv_contains(table_row(&c->plan->header, "CallAnswers"), answer);
}

static bool is_worth_trying(const Check *c, const SystemCall *call) {
        int answer = filter_answer(call->number);

        /* systemd always lets write() through, for its own use. The kernel exempts the other two from
         * seccomp. */
        if (answer == ANSWER_ALLOW || answer == ENOSYS ||
            STR_IN_SET(call->name, "write", "uretprobe", "uprobe"))
                return false;

        /* From 255, an allow list answers ENOSYS to calls that are newer than the host's systemd or
         * libseccomp, and to those that Linux has removed. */
        return !streq(c->value, "yes") ||
                (call->number <= SYS_faccessat2 &&
                 !word_in(call->name,
                          "_sysctl afs_syscall create_module get_kernel_syms getpmsg lookup_dcookie "
                          "nfsservctl putpmsg query_module security tuxcall uselib vserver"));
}

static void add_trials(const Check *c, Trials *t, bool killing) {
        FOREACH_ARRAY(call, system_calls, n_system_calls)
                if (is_worth_trying(c, call) && (filter_answer(call->number) == ANSWER_KILL) == killing &&
                    t->n < TRIALS_MAX)
                        t->calls[t->n++] = call;
}

static void run_trials(void *data) {
        Trials *t = data;

        t->error = shield_raise();
        while (t->error >= 0 && t->next < t->n) {
                size_t i = t->next++;

                t->answers[i] = ANSWER_KILL;
                t->answers[i] = -shielded_call(t->calls[i]->number);
        }
}

static int try_under_shield(const Check *c, Trials *t) {
        int r = 0;

        add_trials(c, t, /* killing= */ false);
        size_t n_with_errno = t->n;
        add_trials(c, t, /* killing= */ true);

        /* Every kill writes an audit record, so a start spends just one. */
        while (t->next < t->n) {
                r = run_in_child(c->plan, run_trials, t, sizeof(*t));
                if (r != CHILD_KILLED_BY_FILTER || !c->sandbox->thorough || t->next == 0)
                        break;
        }

        if (r == CHILD_CRASHED) {
                t->next = 0;
                return -ECHILD;
        }
        if (r < 0 && t->next == 0 && n_with_errno > 0 && !has_hidden_answer(c, "kill")) {
                t->n = n_with_errno;
                run_trials(t);
        }
        return t->error < 0 ? t->error : MIN(r, 0);
}

/* For where the shield tells nothing or cannot be raised. Given -1 for every argument, the kernel rejects
 * each of these before it looks at privileges, and with an errno of this list. */
static void try_harmless_calls(Trials *t) {
        static const int kernel_answers[] = { EBADF, EFAULT, EINVAL, ESRCH };

        *t = (Trials){ 0 };

        FOREACH_STRING(name, "chroot", "fchown", "fchmod", "fsync", "syncfs", "flock", "listen",
                       "getsockname", "connect", "bind", "setpriority", "sched_setparam", "setrlimit",
                       "clock_settime", "setns", "umount2", "mlock2", "pipe2", "uname", "sysinfo",
                       "getitimer", "sigaltstack", "fchdir", "ftruncate", "epoll_ctl", "inotify_rm_watch",
                       "timerfd_gettime", "io_destroy", "pidfd_getfd", "process_vm_readv", "memfd_create") {
                const SystemCall *call = system_call_find(name);
                int answer = call ? filter_answer(call->number) : ANSWER_ALLOW;
                bool telling = answer > 0;

                FOREACH_ELEMENT(natural, kernel_answers)
                        telling = telling && answer != *natural;
                if (!telling)
                        continue;

                int r = RET_NERRNO(syscall(call->number, -1L, -1L, -1L, -1L, -1L, -1L));
                bool filtered = true;
                FOREACH_ELEMENT(natural, kernel_answers)
                        filtered = filtered && -r != *natural;

                t->calls[t->next] = call;
                t->answers[t->next++] = filtered ? -r : ANSWER_ALLOW;
        }
}

static void judge_trials(Check *c, const Trials *t, int unfiltered) {
        _cleanup_(strv_done) Strv passed = { 0 };
        int denial = filter_default_answer(c->plan);
        size_t n_passed = 0;

        for (size_t i = 0; i < t->next; i++) {
                if (t->answers[i] == unfiltered) {
                        if (n_passed++ < 5)
                                strv_add(&passed, t->calls[i]->name);
                } else if (filter_answer(t->calls[i]->number) == denial &&
                           c->sandbox->filter_errno_seen != denial)
                        c->sandbox->filter_errno_seen = t->answers[i];
        }

        /* A newer systemd may count more calls as removed than we do. */
        bool enosys_is_ambiguous = unfiltered == ENOSYS && streq(c->value, "yes") &&
                (has_hidden_answer(c, "ENOSYS") ||
                 table_get_u64(&c->plan->host, "Version") > KNOWN_SYSTEMD_VERSION);

        if (n_passed == t->next || (n_passed > 0 && !enosys_is_ambiguous)) {
                _cleanup_free_ char *names = strv_join(&passed, ", ");

                check_fail(c, NULL, "%zu denied calls get through, such as %s", n_passed, names);
                return;
        }

        c->sandbox->filter_seen = true;
        check_pass(c, "the filter stopped every denied call that was tried (%zu), such as %s()",
                   t->next - n_passed, t->calls[t->next - 1]->name);
}

void check_system_call_filter(Check *c) {
        _cleanup_free_ Trials *t = xcalloc(1, sizeof(Trials));

        if (c->process->seccomp_mode == 0) {
                check_fail(c, NULL, "the process has no seccomp filter");
                return;
        }

        int r = try_under_shield(c, t);
        if (t->next > 0) {
                judge_trials(c, t, ENOSYS);
                return;
        }

        if (!has_hidden_answer(c, "kill"))
                try_harmless_calls(t);
        if (t->next > 0)
                judge_trials(c, t, ANSWER_ALLOW);
        else if (r < 0)
                check_unverified(c, r, "a denied call can be tried safely only in a child process");
        else
                check_unverified(c, 0,
                                 "none of the denied calls can be told from one that this kernel lacks");
}

void check_system_call_error_number(Check *c) {
        int wanted = filter_default_answer(c->plan), seen = c->sandbox->filter_errno_seen;

        if (wanted == ANSWER_KILL)
                check_info(c, "a denied call kills the process, as by default");
        else if (!table_has(&c->plan->promises, "SystemCallFilter"))
                check_warn(c, "Add SystemCallFilter=, or remove the line.",
                           "it does nothing without a system call filter");
        else if (seen == wanted)
                check_pass(c, "denied calls fail with %s", strerrorname_np(wanted) ?: c->value);
        else if (c->process->seccomp_mode == 0 ||
                 (seen != 0 && table_row(&c->plan->header, "CallAnswers")->n == 0))
                check_fail(c, NULL, "denied calls do not fail with %s", strerrorname_np(wanted) ?: c->value);
        else
                check_unverified(c, 0, "no call was seen to be denied with the filter's default answer");
}

#if defined(__x86_64__) && !defined(__ILP32__)
static void exit_for_no_abi(_unused_ int signal_number) {
        _exit(EXIT_SUCCESS);
}

static void call_getpid_as_x86(void *answered) {
        long number = 20;

        /* A kernel without the ABI sends SIGSEGV. */
        if (may_call(SYS_rt_sigaction))
                (void) signal(SIGSEGV, exit_for_no_abi);

        __asm__ volatile("int $0x80" : "+a"(number) : : "r8", "r9", "r10", "r11", "memory");
        *(bool *) answered = true;
}

static void call_getpid_as_x32(void *answered) {
        (void) syscall(__X32_SYSCALL_BIT | SYS_getpid);
        *(bool *) answered = true;
}

static bool allows_architecture(const Check *c, const char *name) {
        FOREACH_ROW(row, c->record)
                if (streq(strv_get(row, 0), name))
                        return true;
        return false;
}

void check_system_call_architectures(Check *c) {
        const char *abi = !allows_architecture(c, "x86") ? "x86" :
                !allows_architecture(c, "x32")           ? "x32" :
                                                           NULL;
        bool answered = false;

        if (!abi) {
                check_info(c, "every ABI of this machine is allowed");
                return;
        }

        int r = run_in_child(c->plan, streq(abi, "x86") ? call_getpid_as_x86 : call_getpid_as_x32, &answered,
                             sizeof(answered));
        if (r == CHILD_KILLED_BY_FILTER)
                check_pass(c, "a call through the %s ABI is killed", abi);
        else if (answered || c->process->seccomp_mode == 0)
                check_fail(c, NULL, "calls through the %s ABI are not filtered", abi);
        else if (r < 0)
                check_unverified(c, r, "a foreign call can be tried safely only in a child process");
        else
                check_info(c, "this kernel has no %s ABI", abi);
}
#else
void check_system_call_architectures(Check *c) {
        if (c->process->seccomp_mode == 0)
                check_fail(c, NULL, "the process has no seccomp filter");
        else
                check_unverified(c, 0, "on this architecture a process cannot call through another ABI");
}
#endif
