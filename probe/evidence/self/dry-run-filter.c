/* SPDX-License-Identifier: MIT */

/* Marks a call in its sixth argument, which our own filter stops. */

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "dry-run-filter.h"

/* XORed with the call's number, in both halves of the sixth argument so that byte order does not matter. The
 * mark lingers in its register, and without the number it would stop the next real call too. */
#define MARK UINT32_C(0xc5a4db0c)

int dry_run_filter_install(void) {
        static struct sock_filter code[] = {
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                BPF_STMT(BPF_ALU | BPF_XOR | BPF_K, MARK),
                BPF_STMT(BPF_MISC | BPF_TAX, 0),
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[5])),
                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_X, 0, 0, 3),
                BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                         offsetof(struct seccomp_data, args[5]) + sizeof(uint32_t)),
                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_X, 0, 0, 1),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        static const struct sock_fprog program = { .len = ELEMENTSOF(code), .filter = code };
        static bool installed;

        if (installed)
                return 0;

        int r = TRY_CALL(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
        if (r >= 0)
                r = TRY_CALL(SYS_prctl, PR_SET_SECCOMP, (long) SECCOMP_MODE_FILTER, &program);
        if (r < 0)
                return r;

        /* Nothing dangerous is tried until the filter has stopped something harmless. */
        if (!may_call(SYS_getppid))
                return -EFILTERED;
        if (dry_run_call(SYS_getppid) != -ENOSYS)
                return -EOPNOTSUPP;

        installed = true;
        return 0;
}

int dry_run_call(int number) {
        uint64_t mark = MARK ^ (uint32_t) number;

        /* Zeros match none of systemd's filters on arguments, apart from those of setns and socket. */
        return RET_NERRNO(syscall(number, 0L, 0L, 0L, 0L, 0L, mark << 32 | mark));
}

int run_in_child(const Sandbox *s, void (*function)(void *data), void *data, size_t size) {
        int status;

        if (!may_call(SYS_wait4) || !may_call(SYS_prctl) || !may_call(SYS_mmap) || !may_call(SYS_munmap))
                return -EFILTERED;

        /* The kernel would log the refusal as the service's. */
        if (s->tasks_max.number == 1)
                return -EAGAIN;

        void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (shared == MAP_FAILED)
                return negative_errno();
        memcpy(shared, data, size);

        int r = TRY_CALL(SYS_clone, (long) SIGCHLD, 0L, 0L, 0L, 0L);
        if (r == 0) {
                (void) prctl(PR_SET_NAME, "sandbox-check");
                (void) prctl(PR_SET_DUMPABLE, 0L);
                function(shared);
                _exit(EXIT_SUCCESS);
        }
        if (r > 0)
                r = RET_NERRNO(waitpid(r, &status, 0));

        memcpy(data, shared, size);
        (void) munmap(shared, size);
        if (r < 0)
                return r;

        return !WIFSIGNALED(status)        ? CHILD_EXITED :
                WTERMSIG(status) == SIGSYS ? CHILD_KILLED_BY_FILTER :
                                             CHILD_CRASHED;
}
