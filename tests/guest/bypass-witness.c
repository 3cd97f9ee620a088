/* SPDX-License-Identifier: MIT */

/* bypass-witness ATTEMPT [PATH]: gets round a seccomp rule by an equivalent call, and prints BREACH or HELD.
 * It shares nothing with the product. */

#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/net.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int run_on_ring(struct io_uring_sqe request) {
        struct io_uring_params p = { 0 };

        int fd = (int) syscall(SYS_io_uring_setup, 1, &p);
        if (fd < 0)
                return -1;

        char *ring = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, IORING_OFF_SQ_RING);
        struct io_uring_sqe *slot =
                mmap(NULL, sizeof(*slot), PROT_READ | PROT_WRITE, MAP_SHARED, fd, IORING_OFF_SQES);
        if (ring == MAP_FAILED || slot == MAP_FAILED)
                return -1;

        *slot = request;
        *(unsigned *) (ring + p.sq_off.tail) = 1;
        if (syscall(SYS_io_uring_enter, fd, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0L) != 1)
                return -1;
        return ((struct io_uring_cqe *) (ring + p.cq_off.cqes))->res;
}

static bool ring_creates_setuid(const char *path) {
        struct stat st;

        int fd = run_on_ring((struct io_uring_sqe){ .opcode = IORING_OP_OPENAT,
                                                    .fd = AT_FDCWD,
                                                    .addr = (uintptr_t) path,
                                                    .len = S_ISUID | 0600,
                                                    .open_flags = O_CREAT | O_EXCL | O_WRONLY });
        return fd >= 0 && unlink(path) >= 0 && fstat(fd, &st) >= 0 && (st.st_mode & S_ISUID);
}

static bool becomes_realtime(void) {
        /* struct sched_attr: size, policy, flags, nice and priority. */
        uint32_t attributes[12] = { sizeof(attributes), SCHED_FIFO, [5] = 1 };

        return syscall(SYS_sched_setattr, 0, attributes, 0) >= 0;
}

#ifdef __x86_64__
enum {
        X86_SOCKETCALL = 102,
        X86_IPC = 117,
        X86_IPC_SHMAT = 21
};

static int call_as_x86(long number, long a, long b, long c, long d) {
        __asm__ volatile("int $0x80"
                         : "+a"(number)
                         : "b"(a), "c"(b), "d"(c), "S"(d), "D"(0L)
                         : "r8", "r9", "r10", "r11", "memory");
        return (int) number;
}

static bool calls_as_x86(const char *attempt) {
        uint32_t *low =
                mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);

        if (strcmp(attempt, "x86-socket") == 0) {
                low[0] = AF_INET;
                low[1] = SOCK_DGRAM;
                return call_as_x86(X86_SOCKETCALL, SYS_SOCKET, (long) low, 0, 0) >= 0;
        }

        /* Removed at once, it lasts while it is attached. */
        int id = shmget(IPC_PRIVATE, 4096, 0700);
        (void) shmat(id, NULL, 0);
        (void) shmctl(id, IPC_RMID, NULL);
        return call_as_x86(X86_IPC, X86_IPC_SHMAT, id, SHM_EXEC, (long) low) >= 0;
}
#endif

static bool succeeds(const char *attempt, const char *path) {
        if (strcmp(attempt, "ring-socket") == 0)
                return run_on_ring((struct io_uring_sqe){
                               .opcode = IORING_OP_SOCKET, .fd = AF_INET, .off = SOCK_DGRAM }) >= 0;
        if (strcmp(attempt, "ring-setuid") == 0 && path)
                return ring_creates_setuid(path);
        if (strcmp(attempt, "wide-socket") == 0)
                return syscall(SYS_socket, UINT64_C(1) << 32 | AF_INET, SOCK_DGRAM, 0) >= 0;
        if (strcmp(attempt, "realtime") == 0)
                return becomes_realtime();
#ifdef __x86_64__
        if (strcmp(attempt, "x86-socket") == 0 || strcmp(attempt, "x86-write-execute") == 0)
                return calls_as_x86(attempt);
#endif
        exit(2);
}

int main(int argc, char **argv) {
        int status;

        if (argc < 2)
                return 2;

        /* A filter may kill for the attempt. */
        (void) prctl(PR_SET_DUMPABLE, 0L);
        if (fork() == 0)
                _exit(succeeds(argv[1], argv[2]) ? EXIT_SUCCESS : EXIT_FAILURE);
        if (wait(&status) < 0 || (WIFEXITED(status) && WEXITSTATUS(status) == 2))
                return 2;

        puts(status == 0 ? "BREACH" : "HELD");
        return EXIT_SUCCESS;
}
