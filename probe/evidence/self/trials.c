/* SPDX-License-Identifier: MIT */

/* Trying calls against the seccomp filters, in such a way that none of them does anything. */

#include <sys/mman.h>

#include "answers.h"
#include "dry-run-filter.h"

#define PR_GET_MDWE_NUMBER 66

/* Kept in memory that a child shares, so that its death loses nothing. */
typedef struct Trials {
        const SystemCall *calls[CALL_NUMBER_MAX];
        int answers[CALL_NUMBER_MAX]; /* What came back: an errno, ANSWER_ALLOW or ANSWER_KILL. */
        size_t n, next;
        int error;
} Trials;

int try_call(const char *name, const uint64_t arguments[static 4]) {
        const SystemCall *call = system_call_find(name);

        return call ? TRY_CALL(call->number, arguments[0], arguments[1], arguments[2], arguments[3]) :
                      -ENOSYS;
}

int try_privileged_call(const char *name) {
        const SystemCall *call = system_call_find(name);

        if (call && !may_call(call->number))
                return -EFILTERED;

        /* The kernel answers EPERM itself to whoever lacks the capability, so only a dry run tells. */
        return call && dry_run_filter_install() >= 0 ? dry_run_call(call->number) : -EOPNOTSUPP;
}

static void add_trials(Trials *t, bool killing) {
        FOREACH_ARRAY(call, system_calls, n_system_calls)
                if (call_filter_surely_denies(calls_filter(), call) &&
                    (call_filter_answer(calls_filter(), call->number) == ANSWER_KILL) == killing &&
                    t->n < CALL_NUMBER_MAX)
                        t->calls[t->n++] = call;
}

static void run_trials(void *data) {
        Trials *t = data;

        t->error = dry_run_filter_install();
        while (t->error >= 0 && t->next < t->n) {
                size_t i = t->next++;

                t->answers[i] = ANSWER_KILL;

                int r = dry_run_call(t->calls[i]->number);
                t->answers[i] = r == -ENOSYS ? ANSWER_ALLOW : -r;
        }
}

static int try_as_dry_run(const Sandbox *s, bool thorough, Trials *t) {
        int r = 0;

        add_trials(t, /* killing= */ false);
        size_t n_with_errno = t->n;
        add_trials(t, /* killing= */ true);

        /* Every kill writes an audit record, so a start spends just one. */
        while (t->next < t->n) {
                r = run_in_child(s, run_trials, t, sizeof(*t));
                if (r != CHILD_KILLED_BY_FILTER || !thorough || t->next == 0)
                        break;
        }

        if (r == CHILD_CRASHED) {
                t->next = 0;
                return -ECHILD;
        }
        if (r < 0 && t->next == 0 && n_with_errno > 0 && !strv_contains(&s->call_answers, "kill")) {
                t->n = n_with_errno;
                run_trials(t);
        }
        return t->error < 0 ? t->error : MIN(r, 0);
}

/* For where the dry-run filter tells nothing or cannot be installed. Given -1 for every argument, the kernel
 * rejects each of these before it looks at privileges, and with an errno of this list. */
static void try_harmless_calls(Trials *t) {
        static const int kernel_answers[] = { EBADF, EFAULT, EINVAL, ESRCH };

        *t = (Trials){ 0 };

        FOREACH_STRING(name, "chroot", "fchown", "fchmod", "fsync", "syncfs", "flock", "listen",
                       "getsockname", "connect", "bind", "setpriority", "sched_setparam", "setrlimit",
                       "clock_settime", "setns", "umount2", "mlock2", "pipe2", "uname", "sysinfo",
                       "getitimer", "sigaltstack", "fchdir", "ftruncate", "epoll_ctl", "inotify_rm_watch",
                       "timerfd_gettime", "io_destroy", "pidfd_getfd", "process_vm_readv", "memfd_create") {
                const SystemCall *call = system_call_find(name);
                int answer = call ? call_filter_answer(calls_filter(), call->number) : ANSWER_ALLOW;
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

static char *format_trials(const Trials *t) {
        Buffer b = { 0 };

        for (size_t i = 0; i < t->next; i++) {
                int answer = t->answers[i];

                if (i == 0 || answer != t->answers[i - 1]) {
                        buffer_add(&b, i > 0 ? "\n" : "");
                        if (answer < 0)
                                buffer_add(&b, answer == ANSWER_ALLOW ? "allow" : "kill");
                        else
                                buffer_addf(&b, "%d", answer);
                }
                buffer_addf(&b, " %s", t->calls[i]->name);
        }
        return buffer_finish(&b);
}

Answer try_denied_calls(const Sandbox *s, bool thorough) {
        _cleanup_free_ Trials *t = xcalloc(1, sizeof(Trials));

        int r = try_as_dry_run(s, thorough, t);
        if (t->next > 0)
                return (Answer){ .result = 1, .text = format_trials(t) };

        if (!strv_contains(&s->call_answers, "kill"))
                try_harmless_calls(t);
        return t->next == 0 && r < 0 ? (Answer){ .result = r } : (Answer){ .text = format_trials(t) };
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

int try_foreign_call(const Sandbox *s, const char *abi) {
        bool answered = false;

        int r = run_in_child(s, streq(abi, "x86") ? call_getpid_as_x86 : call_getpid_as_x32, &answered,
                             sizeof(answered));
        if (r == CHILD_KILLED_BY_FILTER)
                return FOREIGN_CALL_IS_KILLED;
        if (answered)
                return FOREIGN_CALL_RUNS;
        return r < 0 ? r : FOREIGN_CALL_HAS_NO_ABI;
}
#else
int try_foreign_call(_unused_ const Sandbox *s, _unused_ const char *abi) {
        return -ENOEXEC;
}
#endif

int try_write_execute(void) {
        const int protection = PROT_READ | PROT_WRITE | PROT_EXEC;

        if (TRY_CALL(SYS_mmap, 0L, 0L, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L) == -EPERM)
                return WRITE_EXECUTE_IS_FILTERED;
        if (mmap(NULL, 1, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
                return WRITE_EXECUTE_WORKS;

        /* From 254 on Linux 6.3, systemd uses the kernel's own switch instead of a filter. A security module
         * says EACCES too. */
        int error = negative_errno(), r = TRY_CALL(SYS_prctl, PR_GET_MDWE_NUMBER, 0L, 0L, 0L, 0L);
        if (error == -EACCES && r > 0)
                return WRITE_EXECUTE_IS_SWITCHED_OFF;
        return r == -EFILTERED ? r : error;
}

int try_io_uring(void) {
        /* The kernel reads the parameters only once it would make a ring. */
        int r = TRY_CALL(SYS_io_uring_setup, 0, NULL);

        return r == -EFAULT ? 0 : r;
}
