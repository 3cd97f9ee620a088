/* SPDX-License-Identifier: MIT */

/* traced-acts all|flood: does what the group "tracer" expects to see, in its working directory. */

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/netlink.h>
#include <linux/openat2.h>
#include <linux/rtnetlink.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* Most of these calls are meant to fail, and the tracer says how. */
#define TRY(call) ((void) !(call))

static void in_child(void (*act)(void)) {
        if (fork() == 0) {
                act();
                _exit(0);
        }
        TRY(wait(NULL));
}

static void *repeat(void *result) {
        for (int i = 0; i < 250; i++)
                TRY(mkdir("/etc/repeated", 0700));
        return result;
}

static void *exit_with_7(void *result) {
        (void) result;
        _exit(7);
}

static void repeat_in_threads(void) {
        pthread_t threads[4];

        for (int i = 0; i < 4; i++)
                pthread_create(&threads[i], NULL, repeat, NULL);
        for (int i = 0; i < 4; i++)
                pthread_join(threads[i], NULL);
        pthread_create(&threads[0], NULL, exit_with_7, NULL);
        pause();
}

static void in_chroot(void) {
        TRY(mkdir("/before-chroot", 0700)); /* The tracer remembers this root. */
        TRY(chroot("/usr/share"));
        TRY(mkdir("/in-chroot", 0700));
}

static void in_deep_directory(void) {
        char name[251] = "";

        memset(name, 'd', sizeof name - 1);
        for (int i = 0; i < 40; i++)
                TRY(mkdir(name, 0700) + chdir(name));
        TRY(readlinkat(AT_FDCWD, "too-deep", name, 1));
}

static void on_files(void) {
        int directory = open("/usr/share", O_PATH), file = open("/etc/passwd", O_RDONLY), ends[2];
        struct open_how how = { .flags = O_WRONLY | O_CREAT | O_NOFOLLOW, .resolve = RESOLVE_IN_ROOT };
        char name[5000] = "";

        TRY(chdir("/sys/fs/cgroup"));
        TRY(access("across/mounts", R_OK));
        TRY(openat(directory, "by-descriptor", O_RDWR | O_CREAT, 0600));
        TRY(syscall(SYS_openat2, directory, "/by-openat2", &how, sizeof how));
        TRY(renameat(directory, "old", AT_FDCWD, "/usr/share/new"));
        TRY(link("/etc/passwd", "/run/traced/linked"));
        TRY(fchmod(file, 0600));
        TRY(write(open("/dev/full", O_WRONLY), "", 1));
        TRY(mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE, open("/run/noexec/library", O_RDONLY), 0));
        TRY(mmap(NULL, 1, PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        for (int i = 0; i < 3; i++)
                close(open("/run/traced/made", O_WRONLY | O_CREAT, 0600));

        memset(name, '/', PATH_MAX - 2);
        name[PATH_MAX - 2] = 'x';
        TRY(unlink(name));
        memset(name, 'x', sizeof name - 1);
        TRY(truncate(name, 0));
        TRY(syscall(SYS_statfs, 1, name));
        TRY(chdir(""));
        TRY(pipe2(ends, O_NONBLOCK) + read(ends[0], name, 1) + fsync(ends[0]));
}

static void on_sockets(void) {
        struct sockaddr_in denied = { AF_INET, htons(80), { htonl(0x7f000002) }, { 0 } };
        struct sockaddr_in6 denied6 = { .sin6_family = AF_INET6,
                                        .sin6_port = htons(53),
                                        .sin6_addr = IN6ADDR_LOOPBACK_INIT };
        struct sockaddr_un relative = { AF_UNIX, "absent.socket" }, abstract = { AF_UNIX, "\0abstract" };
        struct nlmsghdr request = { sizeof request + sizeof(struct ifinfomsg), RTM_NEWLINK, NLM_F_REQUEST, 0,
                                    0 };
        struct sockaddr_in any = { .sin_family = AF_INET, .sin_port = htons(7071) };
        struct sockaddr_in6 any6 = { .sin6_family = AF_INET6, .sin6_port = htons(7071) };
        int first = socket(AF_INET, SOCK_STREAM, 0);
        char message[64] = "";

        TRY(bind(socket(AF_INET, SOCK_STREAM, 0), &denied, sizeof denied));
        TRY(connect(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), &denied, sizeof denied));
        TRY(sendmsg(socket(AF_INET6, SOCK_DGRAM, 0),
                    &(struct msghdr){ .msg_name = &denied6, .msg_namelen = sizeof denied6 }, 0));
        TRY(connect(socket(AF_UNIX, SOCK_STREAM, 0), &relative, sizeof relative));
        TRY(bind(socket(AF_UNIX, SOCK_STREAM, 0), &abstract, sizeof abstract));
        TRY(bind(first, &any, sizeof any));
        close(first);
        TRY(bind(socket(AF_INET6, SOCK_STREAM, 0), &any6, sizeof any6));
        memcpy(message, &request, sizeof request);
        TRY(send(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE), message, request.nlmsg_len, 0));
}

static void against_filter(void) {
        sync();
        TRY(syncfs(-1));
        TRY(syscall(SYS_acct, NULL));
        TRY(syscall(SYS_swapoff, NULL));
}

static void in_other_abi(void) {
#ifdef __x86_64__
        long call = 39; /* mkdir() on x86, and getpid() on x86-64 */

        __asm__ volatile("int $0x80" : "+a"(call) : "b"(0), "c"(0), "d"(77) : "memory");
#endif
}

static void run_script(void) {
        TRY(execl("/run/tracer/script", "script", NULL));
}

static void run_namesake(void) {
        TRY(execl("/run/tracer/probe", "probe", NULL));
}

static void flood(void) {
        char name[300];

        for (int i = 0; i < 8000; i++) {
                snprintf(name, sizeof name, "%0200d", i);
                TRY(mkdir(name, 0700) + rmdir(name) + rmdir(name));
        }
        TRY(mkdir("/etc/after-the-flood", 0700));
}

int main(int argc, char **argv) {
        if (argc == 2 && strcmp(argv[1], "flood") == 0) {
                flood();
                return 9;
        }

        in_child(repeat_in_threads);
        in_child(in_chroot);
        in_child(in_deep_directory);
        in_child(on_files);
        in_child(on_sockets);
        in_child(against_filter);
        in_child(in_other_abi);
        in_child(run_script);
        in_child(run_namesake);
        TRY(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 100, 5000 }));
        return 0;
}
