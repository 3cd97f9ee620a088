/* SPDX-License-Identifier: MIT */

/* Evidence about another process, against what the kernel tells that process itself. */

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/path.h"
#include "hook/process/filter-answers.h"
#include "hook/process/members.h"
#include "hook/process/observer.h"
#include "tap.h"

#define NOBODY 65534
#define N_MODES 8

static const char *const names[] = { "open",    "own",  "closed", "closed/file", "program",
                                     "missing", "link", "loop",   "fifo",        "open/../own" };

/* What the child found for itself. */
typedef struct Witness {
        int access[ELEMENTSOF(names)][N_MODES];
        int getppid_result, getpgid_result;
} Witness;

/* The first makes an errno of getpgid()'s argument. The second refuses getppid(), and allows the rest. */
static struct sock_filter arithmetic[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getpgid, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_STMT(BPF_ST, 3),
        BPF_STMT(BPF_ALU | BPF_MUL | BPF_K, 7),
        BPF_STMT(BPF_LDX | BPF_MEM, 3),
        BPF_STMT(BPF_ALU | BPF_XOR | BPF_X, 0),
        BPF_STMT(BPF_ALU | BPF_RSH | BPF_K, 1),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, 1, 0, 1),
        BPF_STMT(BPF_ALU | BPF_ADD | BPF_K, 2),
        BPF_STMT(BPF_ALU | BPF_OR | BPF_K, SECCOMP_RET_ERRNO),
        BPF_STMT(BPF_RET | BPF_A, 0),
};
static struct sock_filter refusal[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getppid, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EUCLEAN),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
};
static struct sock_fprog programs[] = {
        { .len = ELEMENTSOF(arithmetic), .filter = arithmetic },
        { .len = ELEMENTSOF(refusal), .filter = refusal },
};

static bool make_tree(void) {
        return chmod(".", 0755) >= 0 && mkdir("open", 0777) >= 0 && mkdir("closed", 0700) >= 0 &&
                mknod("own", 0640, 0) >= 0 && mknod("closed/file", 0666, 0) >= 0 &&
                mknod("program", 0755, 0) >= 0 && mkfifo("fifo", 0666) >= 0 && symlink("own", "link") >= 0 &&
                symlink("loop", "loop") >= 0 && symlink("/../own", "absolute") >= 0;
}

static void be_witness(const char *dir, Witness *w, int ready) {
        if ((geteuid() == 0 && (setgid(NOBODY) < 0 || setuid(NOBODY) < 0)) ||
            prctl(PR_SET_DUMPABLE, 1L) < 0 || prctl(PR_SET_NAME, "a) b (c") < 0 ||
            prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0 ||
            setrlimit(RLIMIT_NOFILE, &(struct rlimit){ .rlim_cur = 40, .rlim_max = 50 }) < 0)
                _exit(EXIT_FAILURE);

        for (size_t i = 0; i < ELEMENTSOF(names); i++)
                for (int mode = 0; mode < N_MODES; mode++) {
                        _cleanup_free_ char *path = path_join(dir, names[i]);

                        w->access[i][mode] = RET_NERRNO(access(path, mode));
                }

        FOREACH_ELEMENT(program, programs)
                (void) prctl(PR_SET_SECCOMP, (long) SECCOMP_MODE_FILTER, program);
        w->getppid_result = RET_NERRNO(syscall(SYS_getppid));
        w->getpgid_result = RET_NERRNO(syscall(SYS_getpgid, 9L));

        (void) close(ready);
        for (;;)
                (void) pause();
}

static void test_access(Evidence *e, const char *dir, const Witness *w) {
        Buffer wrong = { 0 };

        for (size_t i = 0; i < ELEMENTSOF(names); i++)
                for (unsigned mode = 0; mode < N_MODES; mode++) {
                        _cleanup_free_ char *path = path_join(dir, names[i]);
                        int r = ASK(e, ASK_ACCESS, .subject = path, .arguments = { mode }).result;

                        if (r != w->access[i][mode])
                                buffer_addf(&wrong, "%s/%u: %d, not %d. ", names[i], mode, r,
                                            w->access[i][mode]);
                }
        is(buffer_finish(&wrong), "", "access is worked out as the kernel decides it");
}

static void test_paths(Evidence *e, const char *dir, pid_t child) {
        _cleanup_free_ char *link = path_join(dir, "absolute"), *own = xformat("/proc/%d/status", child);

        is(ASK(e, ASK_RESOLVED, .subject = link, .arguments = { strlen(dir) }).text, "/own",
           "a link cannot lead out of a root");
        ok(S_ISLNK(ask(e, ASK_LINK, link).file.mode), "a link itself can be looked at");
        is(ask(e, ASK_RESOLVED, "/proc/self/status").text, own, "/proc/self is the other process");
        ok(ask(e, ASK_FILE, "/proc/self/root/etc").result == -EUNSEEN,
           "the kernel's own links are not followed");
        ok(ask(e, ASK_WRITABLE, dir).result == 1, "a directory in it makes a directory writable");
}

static void test_filters(const Witness *w) {
        _cleanup_(sandbox_done) Sandbox s;
        const Filters filters = { .programs = programs, .n = ELEMENTSOF(programs) };

        sandbox_init(&s, SCOPE_SYSTEM, 252);
        ok(w->getppid_result == -EUCLEAN &&
                   filters_run(&filters, &(struct seccomp_data){ .nr = SYS_getppid }) ==
                           (SECCOMP_RET_ERRNO | EUCLEAN),
           "of two errnos the newer filter's counts");
        ok(w->getpgid_result < 0 &&
                   filters_run(&filters, &(struct seccomp_data){ .nr = SYS_getpgid, .args = { 9 } }) ==
                           (SECCOMP_RET_ERRNO | (unsigned) -w->getpgid_result),
           "a filter calculates as in the kernel");

        strv_add(&s.system_call_filter.words, "getppid");
        strv_add(&s.system_call_filter.words, "swapon:EPERM");
        _cleanup_(answer_done) Answer denied =
                answer_from_filters(&filters, &s, &(Question){ .topic = ASK_DENIED_CALLS });
        _cleanup_free_ char *native = xformat("%d getppid\nallow swapon\n", EUCLEAN);
        ok(endswith(denied.text, native), "each denied call is run");
#ifdef __x86_64__
        ok(strstr(denied.text, "allow x86:getppid\n") && strstr(denied.text, "allow x32:getppid\n"),
           "under its number in each ABI");
        ok(answer_from_filters(&filters, &s, &(Question){ .topic = ASK_CALL, .subject = "getppid" })
                           .result == 0,
           "a call that another ABI allows is not refused");
#endif
}

int main(void) {
        _cleanup_(held_process_done) HeldProcess self = { 0 }, other = { 0 }, gone = { 0 };
        Witness *w = mmap(NULL, sizeof(*w), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        char dir[] = "/tmp/test-running.XXXXXX", byte;
        int ready[2];

        (void) umask(0);
        if (w == MAP_FAILED || !mkdtemp(dir) || chdir(dir) < 0 || !make_tree() || pipe(ready) < 0)
                return EXIT_FAILURE;

        pid_t child = fork();
        if (child < 0)
                return EXIT_FAILURE;
        if (child == 0)
                be_witness(dir, w, ready[1]);

        (void) close(ready[1]);
        if (ok(read(ready[0], &byte, 1) == 0 && held_process_open(getpid(), &self) >= 0 &&
                       held_process_open(child, &other) >= 0,
               "a process is taken hold of")) {
                _cleanup_(observer_done) Observer o = { .process = &other, .manager = &self };

                observer_init(&o);
                ok(streq(other.name, "a) b (c") && other.parent == self.pid && other.only_forked,
                   "its name cannot shift the fields after it");
                ok(ask(&o.evidence, ASK_NO_NEW_PRIVS, NULL).value == 1 &&
                           ask(&o.evidence, ASK_SECCOMP_MODE, NULL).value == SECCOMP_MODE_FILTER,
                   "its status is read");

                Answer limit = ASK(&o.evidence, ASK_LIMIT, .arguments = { RLIMIT_NOFILE });
                ok(limit.soft == 40 && limit.value == 50, "its limits are read");
                ok(ask(&o.evidence, ASK_CALL, "getppid").result == -EUNSEEN,
                   "its filters are not, unless that is asked for");

                _cleanup_free_ char *a = process_sandbox_signature(&self),
                                    *b = process_sandbox_signature(&other);
                ok(!streq(a, b), "its sandbox is told from another");

                test_access(&o.evidence, dir, w);
                test_paths(&o.evidence, dir, child);
                test_filters(w);
        }

        (void) kill(child, SIGKILL);
        (void) waitid(P_PID, (id_t) child, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
        ok(!held_process_is_intact(&other) && held_process_open(child, &gone) == -ESRCH,
           "a zombie is no process");
        (void) waitpid(child, NULL, 0);

        FOREACH_STRING(name, "closed/file", "closed", "open", "own", "program", "fifo", "link", "loop",
                       "absolute", dir)
                (void) remove(name);
        return 0;
}
