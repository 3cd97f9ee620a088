/* SPDX-License-Identifier: MIT */

/* Copies seccomp filters with ptrace(), and interprets their classic BPF. */

#include <linux/capability.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "filters.h"
#include "generator/lib/basic/log.h"
#include "generator/lib/model/sandbox.h"

#define STOP_TIMEOUT_SECONDS 10

/* The kernel's limits: 32,768 instructions in all, of which each filter is charged 4 more than it has. */
#define INSTRUCTIONS_MAX 32768
#define FILTERS_MAX (INSTRUCTIONS_MAX / 5 + 1)

typedef struct Dump {
        int result;
        size_t n_filters;
        uint16_t lengths[FILTERS_MAX];
        struct sock_filter code[INSTRUCTIONS_MAX + BPF_MAXINSNS];
} Dump;

int filters_check_privileges(void) {
        _cleanup_(held_process_done) HeldProcess self = { 0 };

        int r = held_process_open(getpid(), &self);
        if (r < 0)
                return log_error_errno(r, "Cannot read /proc/self: %m");

        if (!capability_in(answer_from_status(self.status, ASK_EFFECTIVE_SET).value, CAP_SYS_ADMIN))
                return log_error_errno(EPERM, "--read-filters needs root, with CAP_SYS_ADMIN.");
        if (answer_from_status(self.status, ASK_SECCOMP_MODE).value != 0)
                return log_error_errno(EPERM,
                                       "--read-filters cannot work here: the kernel shows no filter to a "
                                       "process that is under one itself, as in most containers.");
        return 0;
}

static int dump_filters(pid_t tid, Dump *dump) {
        for (size_t used = 0; used <= INSTRUCTIONS_MAX && dump->n_filters < FILTERS_MAX;) {
                long n = ptrace(PTRACE_SECCOMP_GET_FILTER, tid, dump->n_filters, dump->code + used);
                if (n < 0)
                        return errno == ENOENT ? 0 : negative_errno();

                dump->lengths[dump->n_filters++] = (uint16_t) n;
                used += (size_t) n;
        }
        return -E2BIG;
}

static int trace(const HeldProcess *process, Dump *dump) {
        pid_t tid = (pid_t) held_process_status_number(process, "Pid", 0);
        int status;

        /* Seizing alone disturbs nothing, so it does no harm if the PID has just been reused. */
        if (ptrace(PTRACE_SEIZE, tid, NULL, NULL) < 0)
                return negative_errno();
        if (!held_process_is_intact(process))
                return -ESRCH;
        if (ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) < 0 || waitpid(tid, &status, __WALL) < 0)
                return negative_errno();
        if (!WIFSTOPPED(status))
                return -ESRCH;

        int r = dump_filters(tid, dump);

        /* If it stopped for a signal instead, it must still get that. */
        (void) ptrace(PTRACE_DETACH, tid, NULL, (long) (status >> 16 == 0 ? WSTOPSIG(status) : 0));
        return r;
}

/* A process that does not stop cannot be detached from, but it is set free when its tracer exits. So a child
 * does the tracing, which no signal from the terminal can suspend or end halfway. */
static int trace_in_child(const HeldProcess *process, Dump *dump) {
        dump->result = -ETIMEDOUT;

        pid_t child = fork();
        if (child < 0)
                return negative_errno();
        if (child == 0) {
                sigset_t blocked;

                (void) sigfillset(&blocked);
                (void) sigdelset(&blocked, SIGALRM);
                (void) sigprocmask(SIG_SETMASK, &blocked, NULL);
                (void) signal(SIGALRM, SIG_DFL);
                (void) alarm(STOP_TIMEOUT_SECONDS);
                dump->result = trace(process, dump);
                _exit(EXIT_SUCCESS);
        }

        (void) waitpid(child, NULL, 0);
        return dump->result;
}

int filters_read(const HeldProcess *process, Filters *ret) {
        Dump *dump = mmap(NULL, sizeof(Dump), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (dump == MAP_FAILED)
                return negative_errno();

        int r = trace_in_child(process, dump);
        const struct sock_filter *code = dump->code;

        FOREACH_ARRAY(length, dump->lengths, r < 0 ? 0 : dump->n_filters) {
                struct sock_filter *copy = xcalloc(*length, sizeof(*code));

                memcpy(copy, code, *length * sizeof(*code));
                ARRAY_APPEND(ret->programs, ret->n, (struct sock_fprog){ .len = *length, .filter = copy });
                code += *length;
        }

        (void) munmap(dump, sizeof(Dump));
        return r;
}

void filters_done(Filters *filters) {
        FOREACH_ARRAY(program, filters->programs, filters->n)
                free(program->filter);
        free(TAKE(*filters).programs);
}

static uint32_t calculate(unsigned operation, uint32_t a, uint32_t b) {
        switch (operation) {
        case BPF_ADD:
                return a + b;
        case BPF_SUB:
                return a - b;
        case BPF_MUL:
                return a * b;
        case BPF_DIV:
                return b == 0 ? 0 : a / b;
        case BPF_AND:
                return a & b;
        case BPF_OR:
                return a | b;
        case BPF_XOR:
                return a ^ b;
        case BPF_LSH:
                return a << b % 32;
        case BPF_RSH:
                return a >> b % 32;
        default:
                return -a;
        }
}

static uint32_t jump_distance(const struct sock_filter *i, uint32_t a, uint32_t b) {
        switch (BPF_OP(i->code)) {
        case BPF_JEQ:
                return a == b ? i->jt : i->jf;
        case BPF_JGT:
                return a > b ? i->jt : i->jf;
        case BPF_JGE:
                return a >= b ? i->jt : i->jf;
        case BPF_JSET:
                return a & b ? i->jt : i->jf;
        default:
                return i->k;
        }
}

static uint32_t load(const struct sock_filter *i, const uint32_t *memory, const struct seccomp_data *call) {
        uint32_t word = 0;

        switch (BPF_MODE(i->code)) {
        case BPF_ABS:
                if (i->k <= sizeof(*call) - sizeof(word))
                        memcpy(&word, (const char *) call + i->k, sizeof(word));
                return word;
        case BPF_MEM:
                return memory[i->k % BPF_MEMWORDS];
        case BPF_LEN:
                return sizeof(*call);
        default:
                return i->k;
        }
}

/* The kernel has verified the program, and its jumps only go forward. */
static uint32_t run_program(const struct sock_fprog *program, const struct seccomp_data *call) {
        uint32_t a = 0, x = 0, memory[BPF_MEMWORDS] = { 0 };

        for (size_t next = 0; next < program->len; next++) {
                const struct sock_filter *i = program->filter + next;
                uint32_t operand = BPF_SRC(i->code) == BPF_X ? x : i->k;

                switch (BPF_CLASS(i->code)) {
                case BPF_LD:
                        a = load(i, memory, call);
                        break;
                case BPF_LDX:
                        x = load(i, memory, call);
                        break;
                case BPF_ST:
                case BPF_STX:
                        memory[i->k % BPF_MEMWORDS] = BPF_CLASS(i->code) == BPF_ST ? a : x;
                        break;
                case BPF_ALU:
                        if (BPF_OP(i->code) == BPF_DIV && operand == 0)
                                return SECCOMP_RET_KILL_THREAD;
                        a = calculate(BPF_OP(i->code), a, operand);
                        break;
                case BPF_JMP:
                        next += jump_distance(i, a, operand);
                        break;
                case BPF_RET:
                        return BPF_RVAL(i->code) == BPF_A ? a : i->k;
                default:
                        if (BPF_MISCOP(i->code) == BPF_TAX)
                                x = a;
                        else
                                a = x;
                }
        }
        return SECCOMP_RET_KILL_PROCESS;
}

uint32_t filters_run(const Filters *filters, const struct seccomp_data *call) {
        uint32_t strictest = SECCOMP_RET_ALLOW;

        /* Of two with the same action, the newer one's errno counts. */
        FOREACH_ARRAY(program, filters->programs, filters->n) {
                uint32_t action = run_program(program, call);

                if ((int32_t) (action & SECCOMP_RET_ACTION_FULL) <=
                    (int32_t) (strictest & SECCOMP_RET_ACTION_FULL))
                        strictest = action;
        }
        return strictest;
}
