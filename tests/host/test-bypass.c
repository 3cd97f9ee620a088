/* SPDX-License-Identifier: MIT */

/* The rules about bypasses, against a table in place of a process. groups/bypass.sh shows that they are
 * real. */

#include <linux/capability.h>
#include <sys/stat.h>

#include "generator/lib/model/from-text.h"
#include "probe/evidence/process-unit.h"
#include "probe/rules/bypass/bypass.h"
#include "probe/rules/bypass/handed-socket.h"
#include "tap.h"

#define USER 1000

typedef struct Socket {
        const char *path;
        unsigned mode;
        int access; /* what access() says */
} Socket;

typedef struct Case {
        const char *lines; /* They begin at line 2. */
        const char *found; /* every finding, as "STATUS code:line" with ", " between */
        const char *says;  /* in one of them */
        const char *socket_unit;
        unsigned version;
        bool user_manager, partial;

        /* The process. Without "live" there is none, as in lint. */
        bool live;
        uint64_t capabilities;
        Socket sockets[3];
        const char *groups;
        const char *mounts, *peer_mounts;
        int io_uring, call, foreign_call, write_execute;
} Case;

#define MANAGER \
        { "/run/systemd/private", 0700, 0 }
#define BUS \
        { "/run/dbus/system_bus_socket", 0666, 0 }
#define RESOLVER \
        { "/run/systemd/resolve/io.systemd.Resolve", 0666, 0 }
#define ROOT_RW "1 0 8:1 / / rw - ext4 a rw\n"
#define ROOT_RO "1 0 8:1 / / ro - ext4 a rw\n"
#define HIDDEN "2 1 0:9 /systemd/inaccessible/dir /srv ro - tmpfs a rw\n"
#define STRICT "ProtectSystem=strict\nCapabilityBoundingSet=\n"
#define NATIVE "SystemCallArchitectures=native\n"
#define NO_RING "SystemCallFilter=~io_uring_setup:EPERM\n"

/* clang-format off */
#define LINT(text, findings, ...) { .lines = (text), .found = (findings), __VA_ARGS__ }
#define LIVE(text, findings, ...) LINT(text, findings, .live = true, __VA_ARGS__)
#define HANDED(text, socket, findings, ...) LINT(text "\nUser=a\n" NATIVE NO_RING, findings, .socket_unit = "[Socket]\n" socket, __VA_ARGS__)

static const Case cases[] = {
        /* Brokers, by the settings */
        LINT("PrivateTmp=yes\nMemoryMax=1G\nNoNewPrivileges=yes", ""),
        LINT(STRICT, "WARN broker-socket:2",
             .says = "(User): as user 0, whatever its capabilities, the service can have programs started outside its "
                     "sandbox through /run/systemd/private, /run/dbus/system_bus_socket (a.service:2). Add "
                     "InaccessiblePaths=-/run/systemd/private -/run/dbus,"),
        LINT("ProtectSystem=strict", "INFO broker-socket:2"),
        LINT("ProtectSystem=full\nCapabilityBoundingSet=", "INFO broker-socket:2"),
        LINT("ProtectSystem=strict\nCapabilityBoundingSet=CAP_SYS_ADMIN", "INFO broker-socket:2"),
        LINT("ReadOnlyPaths=/\nCapabilityBoundingSet=CAP_NET_BIND_SERVICE", "WARN broker-socket:2"),
        LINT("ProtectHome=yes\nBindPaths=/run/docker.sock:/d", "WARN broker-socket:2"),
        LIVE("ProtectSystem=full", "WARN broker-socket:2", .sockets = { MANAGER }),
        LINT(STRICT, "", .partial = true),
        LINT(STRICT "InaccessiblePaths={{ hidden }}", ""),
        LINT(STRICT "User=a", ""),
        LINT(STRICT "DynamicUser=yes\n" NO_RING, ""),
        LINT(STRICT "InaccessiblePaths=-/run/systemd/private -/var/run/dbus", ""),
        LINT(STRICT "InaccessiblePaths=/run/dbus", "WARN broker-socket:2", .says = "through /run/systemd/private ("),
        LINT(STRICT "ReadOnlyPaths=/run", "WARN broker-socket:2"),
        LINT(STRICT "TemporaryFileSystem=/run", ""),
        LINT(STRICT "TemporaryFileSystem=/run\nBindReadOnlyPaths=/run/dbus", "WARN broker-socket:2", .says = "through /run/dbus/system_bus_socket ("),
        LINT(STRICT "RootDirectory=/srv/a", ""),
        LINT(STRICT "RootDirectory=/srv/a\nBindPaths=/var/run:/host", "WARN broker-socket:4", .says = "InaccessiblePaths=-+/host/systemd/private "),
        LINT(STRICT "RootDirectory=/srv/a\nBindPaths=/run/docker.sock:/d", "WARN broker-socket:4", .says = "through /d ("),
        LINT(STRICT "RestrictAddressFamilies=AF_INET AF_INET6\n" NATIVE NO_RING, ""),
        LINT(STRICT "SystemCallFilter=~connect\n" NO_RING, ""),
        LINT("CapabilityBoundingSet=CAP_KILL", "INFO broker-socket:2"),
        LINT("User=a\nProtectHome=yes\nAmbientCapabilities=CAP_SETUID", "WARN broker-socket:3"),
        LINT("User=a\nSupplementaryGroups=docker", "WARN broker-socket:2", .says = "through /run/docker.sock ("),
        LINT("User=a\nGroup=libvirt", "WARN broker-socket:2", .says = "InaccessiblePaths=-/run/libvirt,"),
        LINT("ProtectSystem=strict", "WARN broker-socket:2", .user_manager = true, .says = "/systemd/private, /run/user/"),
        LINT("ProtectSystem=full", "INFO broker-socket:2", .user_manager = true),
        LINT("ProtectHome=tmpfs", "", .user_manager = true),

        /* Brokers, by the evidence */
        LIVE(STRICT, ""),
        LIVE(STRICT, "WARN broker-socket:2", .sockets = { MANAGER, RESOLVER }, .says = "through /run/systemd/private ("),
        LIVE(STRICT, "", .sockets = { { "/run/systemd/private", 0, 0 } }),
        LIVE(STRICT, "WARN broker-socket:2", .sockets = { { "/run/systemd/private", 0700, -EFILTERED } }),
        LIVE(STRICT "PrivateNetwork=yes", "WARN broker-socket:2", .sockets = { BUS, RESOLVER }, .says = ", and reach the network through /run/systemd/resolve/"),
        LIVE(STRICT "RuntimeDirectory=containerd", "", .sockets = { { "/run/containerd/containerd.sock", 0660, 0 } }),
        LIVE(STRICT, "", .sockets = { { "/run/systemd/machine/io.systemd.Machine", 0666, 0 } }),
        LIVE(STRICT, "WARN broker-socket:2", .sockets = { { "/run/systemd/machine/io.systemd.Machine", 0666, 0 } }, .version = 258),
        LIVE(STRICT, "", .sockets = { { "/var/lib/lxd/unix.socket", 0660, 0 } }, .mounts = ROOT_RO "2 1 0:7 / /var/lib/lxd rw - autofs a rw\n"),
        LIVE("User=a\n" STRICT, "", .sockets = { BUS, { "/run/snapd.socket", 0666, 0 }, { "/run/docker.sock", 0660, -EACCES } }),
        LIVE("User=a\n" STRICT, "WARN broker-socket:3", .sockets = { { "/run/podman/podman.sock", 0660, 0 } }, .says = "InaccessiblePaths=-/run/podman,"),
        LIVE("User=a", "", .sockets = { { "/run/libvirt/libvirt-sock", 0666, 0 } }, .groups = "7"),
        LIVE("User=a", "WARN broker-socket:2", .sockets = { { "/run/libvirt/libvirt-sock", 0666, 0 } }, .groups = "7 77"),
        LIVE("User=a", "WARN broker-socket:2", .sockets = { { "/run/libvirt/libvirt-sock", 0660, 0 } }),
        LIVE("User=a", "", .sockets = { { "/run/user/1000/bus", 0666, 0 } }),
        LIVE("User=a\n" STRICT, "WARN broker-socket:3", .sockets = { { "/run/user/1000/bus", 0666, 0 } }),
        LIVE("User=a\n" STRICT, "", .sockets = { RESOLVER }),
        LIVE("User=a\nIPAddressDeny=any", "WARN network-broker:3", .sockets = { RESOLVER }, .says = "InaccessiblePaths=-/run/systemd/resolve -/run/dbus,"),
        LIVE("User=a\nIPAddressDeny=any\nIPAddressAllow=localhost", "", .sockets = { RESOLVER }),
        LIVE("User=a\nIPAddressDeny=10.0.0.0/8", "", .sockets = { RESOLVER }),
        LIVE("User=a\nRestrictNetworkInterfaces=lo", "WARN network-broker:3", .sockets = { RESOLVER }),
        LIVE("User=a\nRestrictAddressFamilies=AF_UNIX\n" NATIVE NO_RING, "WARN network-broker:3", .sockets = { RESOLVER }),

        /* /proc/PID/root */
        LINT("InaccessiblePaths=/run", "WARN proc-root:2", .says = "/proc/1/root gives"),
        LINT("InaccessiblePaths=/run\nCapabilityBoundingSet=~CAP_SYS_PTRACE", ""),
        LINT("InaccessiblePaths=/run\nPrivateUsers=yes", ""),
        LINT("InaccessiblePaths=/run\nPrivatePIDs=yes", ""),
        LINT("InaccessiblePaths=/run /proc", ""),
        LIVE("ProtectSystem=yes", "WARN proc-root:2", .capabilities = 1 << CAP_SYS_PTRACE, .mounts = ROOT_RO, .peer_mounts = ROOT_RW, .says = "~CAP_SYS_PTRACE"),
        LIVE("User=a\nProtectSystem=yes", "", .mounts = ROOT_RO, .peer_mounts = ROOT_RW),
        LIVE("User=a\nProtectSystem=strict", "WARN proc-root:3", .mounts = ROOT_RO, .peer_mounts = ROOT_RW, .says = "/proc/42/root, of b@c:d.service, gives"),
        LIVE("User=a\nProtectSystem=strict", "", .mounts = ROOT_RO, .peer_mounts = ROOT_RO),
        LIVE("User=a\nProtectSystem=strict\nAppArmorProfile=a", "", .mounts = ROOT_RO, .peer_mounts = ROOT_RW),
        LIVE("User=a\nInaccessiblePaths=/srv", "WARN proc-root:3", .mounts = ROOT_RW HIDDEN, .peer_mounts = ROOT_RO),
        LIVE("User=a\nInaccessiblePaths=/srv", "", .mounts = ROOT_RW HIDDEN, .peer_mounts = ROOT_RW HIDDEN),
        LIVE("User=a\nInaccessiblePaths=-/srv", "", .mounts = ROOT_RW, .peer_mounts = ROOT_RW),
        LIVE("User=a\nNoExecPaths=/", "WARN proc-root:3", .mounts = "1 0 8:1 / / rw,noexec - ext4 a rw\n", .peer_mounts = ROOT_RW),
        LIVE("User=a\nTemporaryFileSystem=/srv", "WARN proc-root:3", .mounts = ROOT_RW "2 1 0:9 / /srv rw - tmpfs a rw\n", .peer_mounts = ROOT_RW),
        LIVE("User=a\nRootDirectory=/srv", "WARN proc-root:3", .mounts = "1 0 8:1 /srv / rw - ext4 a rw\n", .peer_mounts = ROOT_RW),

        /* Equivalent calls */
        LINT("User=a\nRestrictAddressFamilies=AF_UNIX\nSystemCallFilter=@system-service\n" NATIVE, "WARN io-uring:3", .says = "open an AF_INET socket"),
        LINT("User=a\nRestrictAddressFamilies=AF_UNIX\nSystemCallFilter=@system-service\nSystemCallFilter=~@aio\n" NATIVE, ""),
        LINT("User=a\nRestrictAddressFamilies=AF_UNIX\nSystemCallFilter=@system-service\n" NO_RING NATIVE, ""),
        LINT("User=a\nRestrictAddressFamilies=AF_UNIX AF_INET\n" NATIVE, "INFO io-uring:3"),
        LIVE("User=a\nRestrictAddressFamilies=AF_UNIX AF_INET\n" NATIVE, "WARN io-uring:3", .says = "AF_INET6"),
        LINT("User=a\nRestrictAddressFamilies=AF_INET AF_INET6\n" NATIVE, "INFO io-uring:3"),
        LIVE("User=a\nRestrictAddressFamilies=AF_INET AF_INET6\n" NATIVE, "WARN io-uring:3", .says = "AF_UNIX"),
        LINT("User=a\nRestrictAddressFamilies=AF_UNIX AF_INET AF_INET6\n" NATIVE, "INFO io-uring:3"),
        LINT("User=a\nRestrictAddressFamilies=AF_UNIX\nPrivateNetwork=yes\n" NATIVE, "INFO io-uring:3"),
        LIVE("User=a\nRestrictAddressFamilies=AF_UNIX\nIPAddressDeny=any\nAmbientCapabilities=CAP_NET_RAW\n" NATIVE, "WARN io-uring:3", .capabilities = 1 << CAP_NET_RAW, .says = "AF_PACKET"),
        LINT("User=a\nRestrictSUIDSGID=yes", "INFO io-uring:3", .says = "set-user-ID"),
        LINT("DynamicUser=yes", "INFO io-uring:2"),
        LINT(STRICT "RestrictSUIDSGID=yes", "WARN broker-socket:2, INFO io-uring:4"),
        LINT(STRICT "RestrictAddressFamilies=AF_UNIX\n" NATIVE, "WARN broker-socket:2, INFO io-uring:4"),
        LIVE(STRICT "RestrictAddressFamilies=AF_UNIX\n" NATIVE, "WARN broker-socket:2, WARN io-uring:4", .sockets = { MANAGER }),
        LINT("User=a\nSystemCallFilter=~@network-io", "WARN io-uring:3", .says = "the work of socket(), connect()"),
        LINT("User=a\nSystemCallFilter=~@mount @privileged @resources", ""),
        LIVE("User=a\nRestrictSUIDSGID=yes", "WARN io-uring:3"),
        LIVE("User=a\nRestrictSUIDSGID=yes", "", .io_uring = -EPERM),
        LINT("User=a\nRestrictAddressFamilies=~AF_VSOCK\n" NATIVE NO_RING, "WARN family-deny-list:3", .says = "AF_VSOCK"),
        LIVE("User=a\nRestrictAddressFamilies=~AF_VSOCK\n" NATIVE NO_RING, "", .call = -EAFNOSUPPORT),
        LINT("User=a\nRestrictRealtime=yes", ""),
        LINT("User=a\nRestrictRealtime=yes\nLimitRTPRIO=5", "WARN sched-setattr:3"),
        LINT("RestrictRealtime=yes", "WARN sched-setattr:2"),
        LINT("RestrictRealtime=yes\nSystemCallFilter=~@resources", ""),
        LIVE("RestrictRealtime=yes", "", .capabilities = 1 << CAP_SYS_NICE, .call = -EPERM),
#ifdef __x86_64__
        LINT("User=a\nRestrictAddressFamilies=AF_UNIX", "INFO io-uring:3, WARN foreign-abi:3", .says = "SystemCallArchitectures=native"),
        LINT("User=a\nRestrictAddressFamilies=AF_UNIX\nSystemCallArchitectures=native x86\n" NO_RING, "WARN foreign-abi:3"),
        LINT("User=a\nRestrictAddressFamilies=AF_UNIX\nSystemCallFilter=~socket\n" NO_RING, ""),
        LIVE("User=a\nRestrictAddressFamilies=AF_UNIX\n" NO_RING, "", .foreign_call = FOREIGN_CALL_HAS_NO_ABI),
        LINT("User=a\nSystemCallFilter=@system-service\nSystemCallFilter=~bind shmat", "WARN foreign-abi:4", .says = "the work of bind() in spite"),
        LINT("User=a\nMemoryDenyWriteExecute=yes", "WARN foreign-abi:3", .version = 252),
        LINT("User=a\nMemoryDenyWriteExecute=yes", ""),
        LIVE("User=a\nMemoryDenyWriteExecute=yes", "WARN foreign-abi:3", .write_execute = WRITE_EXECUTE_IS_FILTERED),
#endif

        /* Sockets that the service is handed */
        HANDED("IPAddressDeny=any", "ListenStream=/run/a\nListenStream=80", "WARN handed-socket:2", .says = "the socket on 80 that a.socket hands"),
        HANDED("IPAddressDeny=any", "ListenStream=/run/a\nListenNetlink=route\nListenStream=vsock::1", ""),
        HANDED("IPAddressDeny=any", "ListenStream=80\nListenFIFO=\nListenStream=@a", ""),
        HANDED("IPAddressDeny=any", "ListenDatagram=[::]:53\nIPAddressDeny=any\nIPAddressAllow=10.0.0.0/8", ""),
        HANDED("IPAddressDeny=any", "ListenStream=80\nIPAddressDeny=10.0.0.0/8", "WARN handed-socket:2"),
        HANDED("IPAddressDeny=any", "ListenStream=80\nPrivateNetwork=yes", ""),
        HANDED("IPAddressDeny=any", "ListenStream=127.0.0.1:80", "WARN handed-socket:2"),
        HANDED("IPAddressDeny=any\nIPAddressAllow=localhost", "ListenStream=127.0.0.1:80\nListenStream=[::1]:80", ""),
        HANDED("IPAddressDeny=any\nIPAddressAllow=localhost", "ListenStream=[::1]:80\nListenStream=81", "WARN handed-socket:2", .says = "on 81"),
        HANDED("RestrictNetworkInterfaces=lo", "ListenStream=80", "WARN handed-socket:2"),
        HANDED("RestrictNetworkInterfaces=lo", "ListenStream=127.0.0.1:80", ""),
        HANDED("RestrictNetworkInterfaces=lo", "ListenStream=80\nBindToDevice=lo", ""),
        HANDED("PrivateNetwork=yes", "ListenStream=80", "INFO handed-socket:0"),
        HANDED("RestrictAddressFamilies=AF_UNIX", "ListenStream=80", "INFO handed-socket:0"),
        HANDED("PrivateTmp=yes", "ListenStream=80", ""),
};
/* clang-format on */

typedef struct Process {
        Evidence evidence;
        const Case *c;
        uint64_t uid;
} Process;

static Answer text(const char *s) {
        return (Answer){ .text = xstrdup(s ?: "") };
}

static Answer answer_about_socket(const Case *c, const Question *q) {
        FOREACH_ELEMENT(socket, c->sockets)
                if (socket->path && streq(socket->path, q->subject))
                        return q->topic == ASK_FILE ? (Answer){ .file.mode = S_IFSOCK | socket->mode } :
                                                      (Answer){ .result = socket->access };
        return (Answer){ .result = -ENOENT };
}

static Answer answer(Evidence *e, const Question *q) {
        const Process *p = (const Process *) e;
        const Case *c = p->c;

        switch (q->topic) {
        case ASK_UID:
                return (Answer){ .value = p->uid };
        case ASK_EFFECTIVE_SET:
                return (Answer){ .value = c->capabilities };
        case ASK_GROUPS:
                return text(c->groups);
        case ASK_LOCAL_ID:
                return answer_from_database("libvirt:x:77:\n", q->subject);
        case ASK_FILE:
        case ASK_ACCESS:
                return answer_about_socket(c, q);
        case ASK_MOUNTS:
                return text(c->mounts);
        case ASK_PEERS:
                return text(c->peer_mounts ? "42:b@c:d.service" : "");
        case ASK_PEER_MOUNTS:
                return text(c->peer_mounts);
        case ASK_IO_URING:
                return (Answer){ .result = c->io_uring };
        case ASK_CALL:
                return (Answer){ .result = c->call ?: -EINVAL };
        case ASK_FOREIGN_CALL:
                return (Answer){ .result = c->foreign_call };
        case ASK_WRITE_EXECUTE:
                return (Answer){ .result = c->write_execute };
        default:
                return (Answer){ .result = -EUNSEEN };
        }
}

static void judge(const Case *c, Report *report) {
        _cleanup_(unit_text_done) UnitText unit = { 0 }, socket_unit = { .is_socket = true };
        _cleanup_(sandbox_done) Sandbox s = { 0 }, socket = { 0 };
        _cleanup_free_ char *data = xformat("[Service]\n%s\n", c->lines);
        const UnitContext context = { .name = "a.service",
                                      .scope = c->user_manager ? SCOPE_USER : SCOPE_SYSTEM,
                                      .version = c->version ?: 257,
                                      .has_placeholders = true };

        unit_text_parse(&unit, "a.service", data, strlen(data));
        sandbox_from_text(&unit, &context, &s);
        s.is_partial = c->partial;

        Process process = { .evidence.ask = answer, .c = c, .uid = s.user.on ? USER : 0 };
        rules_bypass(&s, c->live ? &process.evidence : NULL, report);

        if (c->socket_unit) {
                unit_text_parse(&socket_unit, "a.socket", c->socket_unit, strlen(c->socket_unit));
                sandbox_from_text(&socket_unit, &context, &socket);
                judge_handed_socket(
                        &s, &(HandedSocket){ .name = "a.socket", .text = &socket_unit, .sandbox = &socket },
                        report);
        }
}

static void run_case(const Case *c) {
        _cleanup_(report_done) Report report = { 0 };
        _cleanup_(buffer_done) Buffer lines = { 0 };
        _cleanup_free_ char *written = xformat("%zu, %s: %s%s", (size_t) (c - cases),
                                               c->live ? "live" : "lint", c->lines, c->socket_unit ?: ""),
                            *description = escape_unprintable(written);
        Buffer found = { 0 };

        judge(c, &report);
        FOREACH_FINDING(f, &report) {
                _cleanup_free_ char *line = finding_format(f);

                buffer_add(&lines, line);
                buffer_addf(&found, "%s%s %s:%u", found.length > 0 ? ", " : "", status_to_string(f->status),
                            codes[f->code].name, f->line);
                if (f->status == STATUS_WARN && !f->fix)
                        buffer_add(&found, " without a fix");
        }
        if (c->says && !strstr(lines.text ?: "", c->says))
                buffer_addf(&found, ", saying: %s", lines.text ?: "");
        is(buffer_finish(&found), c->found, description);
}

static void test_units_of_processes(void) {
        static const char *const units[][2] = {
                { "0::/system.slice/a.service", "a.service" },
                { "0::/system.slice/system-a.slice/a@b:c.service/sub/b.service", "a@b:c.service" },
                { "0::/user.slice/user-7.slice/user@7.service/app.slice/a.service", "a.service" },
                { "0::/user.slice/user-7.slice/user@7.service", "user@7.service" },
                { "0::/user.slice/user-7.slice/user@7.service/a 1:b.service", "user@7.service" },
                { "0::/user.slice/user-7.slice/session-1.scope", "session-1.scope" },
                { "0::/../_cpu.service", "cpu.service" },
                { "3:cpu:/b.service\n1:name=systemd:/system.slice/a.service\n0::/", "a.service" },
                { "0::/", "" },
        };

        FOREACH_ELEMENT(unit, units) {
                _cleanup_free_ char *name = escape_unprintable((*unit)[0]);

                is(unit_from_cgroups((*unit)[0]), (*unit)[1], name);
        }
}

int main(void) {
        test_units_of_processes();
        FOREACH_ELEMENT(c, cases)
                run_case(c);
        return 0;
}
