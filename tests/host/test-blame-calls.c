/* SPDX-License-Identifier: MIT */

/* The rules for calls on made-up events, for what the recorded ones do not show. And the readers of the
 * kernel's tables that they ask. */

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "generator/lib/basic/fileio.h"
#include "generator/lib/model/from-text.h"
#include "hook/watch/blame/calls/calls.h"
#include "hook/watch/outside-kernel.h"
#include "tap.h"

typedef struct Case {
        const char *name;
        const char *lines; /* They begin at line 2. */
        Event event;       /* Root gets the unit's bounding set. */
        const char *denials;
        unsigned version;
        bool has_plus, is_record;
        Topic topic; /* The host knows the answer to this one. */
        Answer answer;
} Case;

#define KILLED(name) .kind = EVENT_KILLED_CALL, .call = SYS_##name, .by_filter = true
#define FILTERED(name, e) .call = SYS_##name, .error = (e), .by_filter = true
#define FAILED(name, e) .call = SYS_##name, .error = (e)
#define PACKET(...)                                                    \
        .kind = EVENT_DROPPED_PACKET, .call = -1, .interface = "eth0", \
        .address = { AF_INET, IPPROTO_TCP, { __VA_ARGS__ }, 80 }
#define USER .actor.uid = 33, .actor.gid = 33

/* clang-format off */
static const Case cases[] = {
        { .name = "the last line that denies a call decides", "SystemCallFilter=~@mount\nSystemCallFilter=chroot\nSystemCallFilter=~@privileged\nSystemCallFilter=~@swap",
          { KILLED(chroot) }, "SystemCallFilter:4 fatal +SystemCallFilter=chroot" },
        { .name = "also with a name that systemd drops", "SystemCallFilter=@system-service\nSystemCallFilter=~nonesuch @sync\nSystemCallFilter=~@aio",
          { KILLED(fsync) }, "SystemCallFilter:3 fatal +SystemCallFilter=fsync" },
        { .name = "a kill where the unit gives an error is the program's own", "SystemCallFilter=~sync:EPERM", { KILLED(sync) }, "" },
        { .name = "so is another error", "SystemCallFilter=~sync:EPERM", { FILTERED(sync, EACCES) }, "" },
        { .name = "a kill for an optional call is fatal", "SystemCallFilter=~@aio", { KILLED(io_uring_setup) }, "SystemCallFilter:2 fatal +SystemCallFilter=io_uring_setup" },
        { .name = "an error for one is only possible harm", "RestrictSUIDSGID=yes", { FILTERED(openat2, ENOSYS) }, "RestrictSUIDSGID:2 possible =RestrictSUIDSGID=no" },
        { .name = "a call without a name", "SystemCallFilter=@system-service", { .kind = EVENT_KILLED_CALL, .call = 999 }, "SystemCallFilter:2 fatal =SystemCallErrorNumber=ENOSYS" },
        { .name = "it is no finding once it gets ENOSYS", "SystemCallFilter=@system-service\nSystemCallErrorNumber=ENOSYS", { .call = 999, .error = ENOSYS, .by_filter = true }, "" },
        { .name = "an audit record of root's", "SystemCallFilter=~@mount\nCapabilityBoundingSet=", { KILLED(chroot) },
          "SystemCallFilter:2 fatal +SystemCallFilter=chroot; CapabilityBoundingSet:3 fatal +CapabilityBoundingSet=CAP_SYS_CHROOT", .is_record = true },
        { .name = "a record has no arguments", "SystemCallFilter=~@setuid", { KILLED(setuid), USER }, "SystemCallFilter:2 fatal +SystemCallFilter=setuid", .is_record = true },
        { .name = "a record of a denied socket() names no family", "SystemCallFilter=~socket\nRestrictAddressFamilies=AF_UNIX", { KILLED(socket) },
          "SystemCallFilter:2 fatal +SystemCallFilter=socket", .is_record = true },
        { .name = "a user may keep their own ID", "SystemCallFilter=~@setuid", { KILLED(setresuid), USER, .arguments = { UINT64_MAX, 33, UINT32_MAX } }, "SystemCallFilter:2 fatal +SystemCallFilter=setresuid" },
        { .name = "but cannot take another", "SystemCallFilter=~@setuid", { KILLED(setuid), USER }, "SystemCallFilter:2 fatal ~SystemCallFilter=setuid:EPERM" },
        { .name = "a user cannot set the clock", "ProtectClock=yes", { FILTERED(adjtimex, EPERM), USER, .asked = 1 }, "" },
        { .name = "a switch keeps the rest", "ProtectClock=yes\nSystemCallFilter=~settimeofday", { FILTERED(adjtimex, EPERM), USER },
          "ProtectClock:2 failed =ProtectClock=no !SystemCallFilter=adjtimex ~SystemCallFilter=clock_adjtime:EPERM ~SystemCallFilter=clock_settime:EPERM "
          "~CapabilityBoundingSet=CAP_SYS_TIME ~CapabilityBoundingSet=CAP_WAKE_ALARM" },
        { .name = "the log is restricted anyway", "ProtectKernelLogs=yes", { FILTERED(syslog, EPERM), USER, .arguments = { 3 } }, "", .topic = ASK_SYSCTL, .answer.value = 1 },
        { .name = "or open to all", "ProtectKernelLogs=yes", { FILTERED(syslog, EPERM), USER, .arguments = { 3 } },
          "ProtectKernelLogs:2 failed =ProtectKernelLogs=no !SystemCallFilter=syslog ~CapabilityBoundingSet=CAP_SYSLOG", .topic = ASK_SYSCTL },
        { .name = "a user's namespaces", "RestrictNamespaces=mnt", { FILTERED(clone, EPERM), USER, .arguments = { CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | SIGCHLD } },
          "RestrictNamespaces:2 failed +RestrictNamespaces=pid +RestrictNamespaces=user" },
        { .name = "setns() without a type", "RestrictNamespaces=~user", { FILTERED(setns, EPERM) }, "RestrictNamespaces:2 failed =RestrictNamespaces=no" },
        { .name = "a filter and a family", "SystemCallFilter=~socket\nRestrictAddressFamilies=none", { KILLED(socket), .arguments = { AF_INET, SOCK_STREAM } },
          "SystemCallFilter:2 fatal +SystemCallFilter=socket; RestrictAddressFamilies:3 fatal +RestrictAddressFamilies=AF_INET" },
        { .name = "a family and a capability", "RestrictAddressFamilies=AF_UNIX\nCapabilityBoundingSet=", { FILTERED(socket, EAFNOSUPPORT), .arguments = { AF_PACKET, SOCK_RAW } },
          "RestrictAddressFamilies:2 failed +RestrictAddressFamilies=AF_PACKET; CapabilityBoundingSet:3 failed +CapabilityBoundingSet=CAP_NET_RAW" },
        { .name = "before 254, EACCES is not MemoryDenyWriteExecute='s", "MemoryDenyWriteExecute=yes", { FAILED(mprotect, EACCES), .arguments = { [2] = PROT_EXEC } }, "", .version = 252 },

        { .name = "CAP_SYS_ADMIN is the last choice", "CapabilityBoundingSet=", { FAILED(bpf, EPERM), .lacked = CAPABILITY(CAP_SYS_ADMIN) | CAPABILITY(CAP_BPF) },
          "CapabilityBoundingSet:2 failed +CapabilityBoundingSet=CAP_BPF" },
        { .name = "a larger buffer is optional", "CapabilityBoundingSet=", { FAILED(setsockopt, EPERM), .arguments = { 3, SOL_SOCKET, SO_SNDBUFFORCE }, .lacked = CAPABILITY(CAP_NET_ADMIN) },
          "CapabilityBoundingSet:2 possible +CapabilityBoundingSet=CAP_NET_ADMIN" },
        { .name = "another error is not the capability's", "CapabilityBoundingSet=", { FAILED(ioctl, ENODEV), .lacked = CAPABILITY(CAP_SYS_MODULE) }, "" },
        { .name = "a command with + has given it up itself", "CapabilityBoundingSet=", { FAILED(kill, EPERM), .lacked = CAPABILITY(CAP_KILL) }, "", .has_plus = true },
        { .name = "chroot() works in a user namespace", "PrivateUsers=yes\nCapabilityBoundingSet=", { FAILED(chroot, EPERM), .actor.in_user_namespace = true, .lacked = CAPABILITY(CAP_SYS_CHROOT) },
          "CapabilityBoundingSet:3 failed +CapabilityBoundingSet=CAP_SYS_CHROOT" },
        { .name = "a raw socket does not", "PrivateUsers=yes\nCapabilityBoundingSet=", { FAILED(socket, EPERM), .actor.in_user_namespace = true, .lacked = CAPABILITY(CAP_NET_RAW) },
          "CapabilityBoundingSet:3 failed +CapabilityBoundingSet=CAP_NET_RAW; PrivateUsers:2 failed =PrivateUsers=no" },
        { .name = "a worker loses the ambient ones", "AmbientCapabilities=CAP_KILL\nCapabilityBoundingSet=", { FAILED(kill, EPERM), USER, .lacked = CAPABILITY(CAP_KILL) }, "" },
        { .name = "a filter implies NoNewPrivileges= on 252", "User=a\nLockPersonality=yes",
          { FAILED(chroot, EPERM), USER, .actor.no_new_privs = true, .actor.program_mode = S_ISUID, .lacked = CAPABILITY(CAP_SYS_CHROOT) }, "LockPersonality:3 failed advice", .version = 252 },
        { .name = "on 257 the program has set it itself", "User=a\nLockPersonality=yes",
          { FAILED(chroot, EPERM), USER, .actor.no_new_privs = true, .actor.program_mode = S_ISUID, .lacked = CAPABILITY(CAP_SYS_CHROOT) }, "" },

        { .name = "a stranger is in no fix", "IPAddressDeny=any", { PACKET(192, 0, 2, 1), .is_incoming = true }, "IPAddressDeny:2 possible advice", .topic = ASK_ROUTE, .answer.result = ROUTE_GATEWAY },
        { .name = "a neighbour is", "IPAddressDeny=any", { PACKET(192, 0, 2, 1), .is_incoming = true }, "IPAddressDeny:2 possible +IPAddressAllow=192.0.2.1", .topic = ASK_ROUTE, .answer.result = ROUTE_LINK },
        { .name = "an interface and an address", "RestrictNetworkInterfaces=lo\nIPAddressDeny=any", { PACKET(192, 0, 2, 1) },
          "RestrictNetworkInterfaces:2 failed +RestrictNetworkInterfaces=eth0; IPAddressDeny:3 failed +IPAddressAllow=192.0.2.1" },
        { .name = "a packet that the lists allow", "IPAddressDeny=any\nIPAddressAllow=192.0.2.0/24", { PACKET(192, 0, 2, 1) }, "" },
        { .name = "a program of the user's own", "IPEgressFilterPath=/sys/fs/bpf/a", { PACKET(192, 0, 2, 1) }, "IPEgressFilterPath:2 failed advice" },
        { .name = "any port, before 256", "SocketBindDeny=any", { FAILED(bind, EPERM), .act = ACT_BIND, .address = { AF_INET6, IPPROTO_UDP } }, "SocketBindDeny:2 failed +SocketBindAllow=ipv6:udp", .version = 252 },
        { .name = "and from then on", "SocketBindDeny=any", { FAILED(bind, EPERM), .act = ACT_BIND, .address = { AF_INET6, IPPROTO_UDP } }, "SocketBindDeny:2 failed +SocketBindAllow=ipv6:udp:0" },
        { .name = "a mapped address is IPv4", "PrivateNetwork=yes", { FAILED(connect, ENETUNREACH), .act = ACT_CONNECT, .address = { AF_INET6, IPPROTO_TCP, { [10] = 255, 255, 192, 0, 2, 1 }, 80 } },
          "PrivateNetwork:2 failed =PrivateNetwork=no ~IPAddressDeny=any +IPAddressAllow=localhost +IPAddressAllow=192.0.2.1" },
        { .name = "a joined namespace", "NetworkNamespacePath=/run/netns/a", { FAILED(connect, ENETUNREACH), .act = ACT_CONNECT, .address = { AF_INET, IPPROTO_TCP, { 192, 0, 2, 1 }, 80 } },
          "NetworkNamespacePath:2 failed =NetworkNamespacePath=" },
        { .name = "another user's IPC object", "PrivateIPC=yes", { FAILED(shmget, ENOENT), USER }, "", .topic = ASK_IPC_OBJECT, .answer.file.mode = 0600 },
        { .name = "another user's process", "PrivatePIDs=yes", { FAILED(kill, ESRCH), USER, .arguments = { 500 } }, "", .topic = ASK_PROCESS_OWNER },

        { .name = "a slice's limit of tasks", "TasksMax=100", { FAILED(clone, EAGAIN) }, "", .topic = ASK_MOST_TASKS, .answer.value = 10 },
        { .name = "a soft limit that was raised to the hard one", "LimitNOFILE=16:1024", { FAILED(openat, EMFILE) }, "LimitNOFILE:2 failed =LimitNOFILE=16:2048" },
        { .name = "inotify has a limit of its own", "LimitNOFILE=1024", { FAILED(inotify_init1, EMFILE) }, "" },
        { .name = "so have message queues", "LimitNOFILE=1024\nLimitMSGQUEUE=0", { FAILED(mq_open, EMFILE) }, "LimitMSGQUEUE:3 failed =LimitMSGQUEUE=64K" },
        { .name = "a timer takes a signal", "LimitSIGPENDING=0", { FAILED(timer_create, EAGAIN) }, "LimitSIGPENDING:2 failed =LimitSIGPENDING=1" },
        { .name = "a record of a limit", "LimitFSIZE=0", { .kind = EVENT_EXIT, .exit_status = SIGXFSZ }, "LimitFSIZE:2 fatal =LimitFSIZE=64K", .is_record = true },
        { .name = "a SIGKILL with time to spare", "LimitCPU=10", { .kind = EVENT_EXIT, .exit_status = SIGKILL, .cpu_usec = 5000000 }, "" },
        { .name = "more memory than any machine has", "LimitAS=1G", { FAILED(mmap, ENOMEM), .arguments = { 0, UINT64_MAX, PROT_WRITE } }, "", .is_record = true },
};
/* clang-format on */

typedef struct Host {
        Evidence evidence;
        const Case *c;
} Host;

static Answer answer_for_case(Evidence *e, const Question *q) {
        const Case *c = ((Host *) e)->c;

        return q->topic == c->topic ? c->answer : (Answer){ .result = -EUNSEEN };
}

static char *summarize(const Sandbox *s, const Denials *denials) {
        static const char *const harms[] = {
                [HARM_POSSIBLE] = "possible", [HARM_FAILED_CALL] = "failed", [HARM_FATAL] = "fatal"
        };
        static const char signs[] = { [CHANGE_ALLOW] = '+',
                                      [CHANGE_REMOVE] = '-',
                                      [CHANGE_SET] = '=',
                                      [CHANGE_DENY] = '~',
                                      [CHANGE_SPARE] = '!' };
        Buffer b = { 0 };

        FOREACH_ARRAY(d, denials->items, denials->n) {
                buffer_addf(&b, "%s%s:%u %s%s", b.text ? "; " : "", d->directive->key,
                            setting_source(sandbox_get(s, d->directive), d->item)->line, harms[d->harm],
                            d->advice ? " advice" : "");
                FOREACH_ARRAY(change, d->changes, d->n_changes)
                        buffer_addf(&b, " %c%s=%s", signs[change->kind], change->key, change->item);
        }
        return buffer_finish(&b);
}

static void test_case(const Case *c) {
        _cleanup_free_ char *lines = xformat("[Service]\n%s\n", c->lines);
        _cleanup_(unit_text_done) UnitText text = { 0 };
        _cleanup_(denials_done) Denials denials = { 0 };
        _cleanup_(sandbox_done) Sandbox s;
        Host host = { .evidence.ask = answer_for_case, .c = c };
        Event e = c->event;

        unit_text_parse(&text, "a.service", lines, strlen(lines));
        sandbox_from_text(&text, &(UnitContext){ .scope = SCOPE_SYSTEM, .version = c->version ?: 257 }, &s);

        if (!c->is_record) {
                e.actor.bounding_set = c->has_plus ? UINT64_MAX : s.capability_bounding_set.number;
                e.actor.capabilities = e.actor.uid == 0 ? e.actor.bounding_set & ~e.lacked : 0;
                e.actor.limits[RLIMIT_NOFILE] = 1024;
        }

        blame_call(&(Blame){ .unit = "a.service", .sandbox = &s, .outside = &host.evidence }, &e, &denials);
        is(summarize(&s, &denials), c->denials, c->name);
}

static const struct {
        const char *name, *text;
} tables[] = {
        { "fib_trie",
          "Main:\n  +-- 0.0.0.0/0 3 0 5\n     |-- 0.0.0.0\n        /0 universe UNICAST\n     |-- 10.1.0.0\n"
          "        /24 link UNICAST\n        /16 universe UNREACHABLE\n     |-- 10.1.0.5\n        /32 host "
          "LOCAL\n" },
        { "ipv6_route",
          "20010db8000000000000000000000000 40 0 00 0 00000100 00000001 00000000 00000001 eth0\n"
          "20010db8000000000000000000000005 80 0 00 0 00000000 00000002 00000000 80200001 eth0\n"
          "00000000000000000000000000000000 00 0 00 0 ffffffff 00000001 00000000 00200200 lo\n" },
        /* These addresses read the same in either byte order. */
        { "tcp",
          "sl local_address rem_address st\n0: 0A01010A:0050 00000000:0000 0A\n1: 0A01010A:0051 "
          "0A02020A:1000 01\n" },
        { "udp6",
          "sl local_address remote_address st\n0: 00000000000000000000000000000000:0035 0:0000 07\n" },
        { "unix",
          "Num RefCount Protocol Flags Type St Inode Path\n0: 00000002 00000000 00010000 0001 01 17 @a "
          "b@@\n" },
};

static void test_tables(void) {
        static const struct {
                Question question;
                int result;
        } questions[] = {
                { { ASK_ROUTE, "192.0.2.1", { 0 } }, ROUTE_GATEWAY },
                { { ASK_ROUTE, "10.1.0.6", { 0 } }, ROUTE_LINK },
                { { ASK_ROUTE, "10.1.0.5", { 0 } }, ROUTE_LOCAL },
                { { ASK_ROUTE, "10.1.1.1", { 0 } }, ROUTE_NONE },
                { { ASK_ROUTE, "2001:db8::6", { 0 } }, ROUTE_LINK },
                { { ASK_ROUTE, "2001:db8::5", { 0 } }, ROUTE_LOCAL },
                { { ASK_ROUTE, "2001:db8:1::1", { 0 } }, ROUTE_NONE },
                { { ASK_LISTENER, "10.1.1.10", { IPPROTO_TCP, 80 } }, 1 },
                { { ASK_LISTENER, "10.1.1.11", { IPPROTO_TCP, 80 } }, 0 },
                { { ASK_LISTENER, "10.1.1.10", { IPPROTO_TCP, 81 } }, 0 },
                { { ASK_LISTENER, "127.0.0.1", { IPPROTO_UDP, 53 } }, 1 },
                { { ASK_LISTENER, "127.0.0.1", { IPPROTO_TCP, 53 } }, 0 },
                { { ASK_LISTENER, "@a b", { 0 } }, 1 },
                { { ASK_LISTENER, "@a", { 0 } }, 0 },
                { { ASK_FAMILY, "AF_INET6", { 0 } }, 0 },
                { { ASK_FAMILY, "AF_CAN", { 0 } }, -EUNSEEN },
        };
        char directory[] = "/tmp/test-blame-calls-XXXXXX";
        _cleanup_close_ int fd = open(mkdtemp(directory) ?: "", O_DIRECTORY | O_CLOEXEC);
        _cleanup_(strv_done) Strv paths = { 0 };

        if (!ok(fd >= 0, "there is a directory for the tables"))
                return;
        FOREACH_ELEMENT(table, tables)
                (void) write_file(strv_keep(&paths, xformat("%s/net/%s", directory, table->name)),
                                  table->text);

        FOREACH_ELEMENT(q, questions) {
                _cleanup_free_ char *name = xformat("the answer for %s, port %u, is %d", q->question.subject,
                                                    (unsigned) q->question.arguments[1], q->result);

                ok(answer_from_kernel(&(HeldProcess){ .dir_fd = fd }, &(Actor){ 0 }, &q->question).result ==
                           q->result,
                   name);
        }

        STRV_FOREACH(path, &paths)
                (void) unlink(*path);
        (void) unlinkat(fd, "net", AT_REMOVEDIR);
        (void) rmdir(directory);
}

int main(void) {
        FOREACH_ELEMENT(c, cases)
                test_case(c);
        test_tables();
        return 0;
}
