/* SPDX-License-Identifier: MIT */

/* The table goes by name, so an architecture ignores the calls that it does not have. */

#include "call-table.h"
#include "generator/lib/unit/system-calls.h"

#define NAME(n) .shape.paths[0].name = (n)
#define DESCRIPTOR(n) .shape.paths[0].descriptor = (n)
#define AT(n) DESCRIPTOR(n), NAME((n) + 1)
#define TO_NAME(n) .shape.paths[1].name = (n)
#define TO_AT(n) .shape.paths[1].descriptor = (n), TO_NAME((n) + 1)
#define ADDRESS(n) DESCRIPTOR(1), .shape.address = (n)
#define STRUCTURE(n, size) .shape.structure = (n), .shape.structure_size = (size)
#define BIT_OF(n) (1 << (n) >> 1)
#define TELLING_(a, b, c, ...) .shape.telling = (BIT_OF(a) | BIT_OF(b) | BIT_OF(c))
#define TELLING(...) TELLING_(__VA_ARGS__, 0, 0)
#define FLAGS(f) .shape.flags = (f)
#define USE FLAGS(CALL_TELLS_USE)
#define LOOK ACT_LOOK, FLAGS(CALL_TELLS_USE | CALL_LOOKS)
#define QUOTA FLAGS(CALL_HAS_QUOTA)
#define KEEPS_LINK .keeps_link = true

static const CallInfo table[] = {
        { "access", LOOK, NAME(1), TELLING(2), .access_mode = 2 },
        { "faccessat", LOOK, AT(1), TELLING(3), .access_mode = 3 },
        { "faccessat2", LOOK, AT(1), TELLING(3, 4), .access_mode = 3, .at_flags = 4 },
        { "stat", LOOK, NAME(1) },
        { "lstat", LOOK, NAME(1), KEEPS_LINK },
        { "newfstatat", LOOK, AT(1), TELLING(4), .at_flags = 4 },
        { "statx", LOOK, AT(1), TELLING(3), .at_flags = 3 },
        { "statfs", LOOK, NAME(1) },
        { "readlink", LOOK, NAME(1), KEEPS_LINK },
        { "readlinkat", LOOK, AT(1), KEEPS_LINK },
        { "getxattr", LOOK, NAME(1) },
        { "lgetxattr", LOOK, NAME(1), KEEPS_LINK },
        { "listxattr", LOOK, NAME(1) },
        { "llistxattr", LOOK, NAME(1), KEEPS_LINK },
        { "inotify_add_watch", LOOK, NAME(2) },
        /* After a success their names would mean another place. */
        { "chdir", ACT_LOOK, NAME(1) },
        { "fchdir", ACT_LOOK, DESCRIPTOR(1) },
        { "chroot", ACT_OTHER, NAME(1) },

        { "open", ACT_OPEN, USE, NAME(1), TELLING(2), .open_flags = 2 },
        { "openat", ACT_OPEN, USE, AT(1), TELLING(3), .open_flags = 3 },
        { "openat2", ACT_OPEN, FLAGS(CALL_TELLS_USE | CALL_HAS_HOW), AT(1), STRUCTURE(3, 24) },
        { "creat", ACT_OPEN, USE, NAME(1) },

        { "mkdir", ACT_CREATE, USE, NAME(1), KEEPS_LINK },
        { "mkdirat", ACT_CREATE, USE, AT(1), KEEPS_LINK },
        { "mknod", ACT_CREATE, USE, NAME(1), TELLING(2), KEEPS_LINK },
        { "mknodat", ACT_CREATE, USE, AT(1), TELLING(3), KEEPS_LINK },
        { "symlink", ACT_CREATE, USE, NAME(2), KEEPS_LINK },
        { "symlinkat", ACT_CREATE, USE, AT(2), KEEPS_LINK },
        { "unlink", ACT_REMOVE, USE, NAME(1), KEEPS_LINK },
        { "unlinkat", ACT_REMOVE, USE, AT(1), KEEPS_LINK },
        { "rmdir", ACT_REMOVE, USE, NAME(1), KEEPS_LINK },
        { "rename", ACT_RENAME, USE, NAME(1), TO_NAME(2), KEEPS_LINK },
        { "renameat", ACT_RENAME, USE, AT(1), TO_AT(3), KEEPS_LINK },
        { "renameat2", ACT_RENAME, USE, AT(1), TO_AT(3), KEEPS_LINK },
        { "link", ACT_LINK, USE, NAME(1), TO_NAME(2), KEEPS_LINK },
        { "linkat", ACT_LINK, USE, AT(1), TO_AT(3), KEEPS_LINK, .at_flags = 5 },

        { "chmod", ACT_CHANGE, USE, NAME(1), TELLING(2) },
        { "fchmod", ACT_CHANGE, USE, DESCRIPTOR(1), TELLING(2) },
        { "fchmodat", ACT_CHANGE, USE, AT(1), TELLING(3) },
        { "fchmodat2", ACT_CHANGE, USE, AT(1), TELLING(3), .at_flags = 4 },
        { "chown", ACT_CHANGE, USE, NAME(1), TELLING(2, 3) },
        { "lchown", ACT_CHANGE, USE, NAME(1), TELLING(2, 3), KEEPS_LINK },
        { "fchown", ACT_CHANGE, USE, DESCRIPTOR(1), TELLING(2, 3) },
        { "fchownat", ACT_CHANGE, USE, AT(1), TELLING(3, 4), .at_flags = 5 },
        { "utime", ACT_CHANGE, USE, NAME(1) },
        { "utimes", ACT_CHANGE, USE, NAME(1) },
        { "futimesat", ACT_CHANGE, USE, AT(1) },
        { "utimensat", ACT_CHANGE, USE, AT(1), .at_flags = 4 },
        { "truncate", ACT_CHANGE, USE, NAME(1), .writes = true },
        { "ftruncate", ACT_CHANGE, DESCRIPTOR(1), .writes = true },
        { "setxattr", ACT_CHANGE, USE, NAME(1) },
        { "lsetxattr", ACT_CHANGE, USE, NAME(1), KEEPS_LINK },
        { "fsetxattr", ACT_CHANGE, USE, DESCRIPTOR(1) },
        { "removexattr", ACT_CHANGE, USE, NAME(1) },
        { "lremovexattr", ACT_CHANGE, USE, NAME(1), KEEPS_LINK },
        { "fremovexattr", ACT_CHANGE, USE, DESCRIPTOR(1) },

        /* The uses come from the kernel's own tracepoint: after a success the name is gone. */
        { "execve", ACT_EXECUTE, QUOTA, NAME(1) },
        { "execveat", ACT_EXECUTE, QUOTA, AT(1), .at_flags = 5 },
        { "mmap", ACT_EXECUTE, FLAGS(CALL_TELLS_USE | CALL_MAPS | CALL_HAS_QUOTA), DESCRIPTOR(5),
          TELLING(3, 4) },
        { "mprotect", ACT_OTHER, USE, TELLING(3) },
        { "pkey_mprotect", ACT_OTHER, USE, TELLING(3) },
        { "shmat", ACT_OTHER, USE, TELLING(3) },

        { "socket", ACT_SOCKET, USE, TELLING(1, 2, 3) },
        { "socketpair", ACT_OTHER, TELLING(1) },
        { "bind", ACT_BIND, USE, ADDRESS(2), KEEPS_LINK },
        { "connect", ACT_CONNECT, FLAGS(CALL_TELLS_USE | CALL_CONNECTS), ADDRESS(2) },
        { "sendto", ACT_CONNECT, FLAGS(CALL_TELLS_USE | CALL_SENDS), ADDRESS(5) },
        { "sendmsg", ACT_CONNECT, FLAGS(CALL_TELLS_USE | CALL_SENDS | CALL_HAS_HEAD), ADDRESS(2) },
        { "sendmmsg", ACT_CONNECT, FLAGS(CALL_TELLS_USE | CALL_SENDS | CALL_HAS_HEAD), ADDRESS(2) },
        { "listen", ACT_OTHER, DESCRIPTOR(1) },
        { "setsockopt", ACT_OTHER, DESCRIPTOR(1), TELLING(2, 3) },
        { "getsockopt", ACT_OTHER, DESCRIPTOR(1), TELLING(2, 3) },

        { "write", ACT_OTHER, FLAGS(CALL_SENDS), DESCRIPTOR(1) },
        { "writev", ACT_OTHER, FLAGS(CALL_SENDS), DESCRIPTOR(1) },
        { "pwrite64", ACT_OTHER, DESCRIPTOR(1) },
        { "pwritev", ACT_OTHER, DESCRIPTOR(1) },
        { "pwritev2", ACT_OTHER, DESCRIPTOR(1) },
        { "sendfile", ACT_OTHER, DESCRIPTOR(1) },
        { "splice", ACT_OTHER, DESCRIPTOR(3) },
        { "copy_file_range", ACT_OTHER, DESCRIPTOR(3) },
        { "fallocate", ACT_OTHER, DESCRIPTOR(1) },
        { "fsync", ACT_OTHER, DESCRIPTOR(1) },
        { "fdatasync", ACT_OTHER, DESCRIPTOR(1) },
        { "read", ACT_OTHER, DESCRIPTOR(1) },
        { "pread64", ACT_OTHER, DESCRIPTOR(1) },
        { "getdents64", ACT_OTHER, DESCRIPTOR(1) },
        { "ioctl", ACT_OTHER, DESCRIPTOR(1), TELLING(2) },
        { "fcntl", ACT_OTHER, DESCRIPTOR(1), TELLING(2) },
        { "mount", ACT_OTHER, NAME(2), TELLING(4) },
        { "umount2", ACT_OTHER, NAME(1) },
        { "mq_open", ACT_OTHER, FLAGS(CALL_NAMES_QUEUE) },
        { "shmget", ACT_OTHER, TELLING(1) },
        { "semget", ACT_OTHER, TELLING(1) },
        { "msgget", ACT_OTHER, TELLING(1) },
        { "swapon", ACT_OTHER, NAME(1) },

        { "fork", ACT_OTHER, QUOTA },
        { "vfork", ACT_OTHER, QUOTA },
        { "clone", ACT_OTHER, FLAGS(CALL_TELLS_USE | CALL_HAS_QUOTA), TELLING(1) },
        { "clone3", ACT_OTHER, FLAGS(CALL_TELLS_USE | CALL_HAS_QUOTA), STRUCTURE(1, 8) },
        { "unshare", ACT_OTHER, USE, TELLING(1) },
        { "setns", ACT_OTHER, USE, TELLING(2) },
        { "personality", ACT_OTHER, USE, TELLING(1) },
        { "prctl", ACT_OTHER, USE, TELLING(1) },
        { "mlock", ACT_OTHER, QUOTA },
        { "mlock2", ACT_OTHER, QUOTA },
        { "timer_create", ACT_OTHER, QUOTA },
        { "rt_sigqueueinfo", ACT_OTHER, QUOTA },
        { "io_setup", ACT_OTHER, QUOTA },
        { "kill", ACT_OTHER, TELLING(2) },
        { "setrlimit", ACT_OTHER, TELLING(1), STRUCTURE(2, 16) },
        { "prlimit64", ACT_OTHER, TELLING(2), STRUCTURE(3, 16) },
        { "setpriority", ACT_OTHER, TELLING(3) },
        { "sched_setscheduler", ACT_OTHER, USE, TELLING(2) },
        { "sched_setattr", ACT_OTHER, USE, STRUCTURE(2, 8) },
        { "adjtimex", ACT_OTHER, USE, STRUCTURE(1, 4) },
        { "clock_adjtime", ACT_OTHER, USE, STRUCTURE(2, 4) },
        { "syslog", ACT_OTHER, USE, TELLING(1) },
        { "capset", ACT_OTHER, STRUCTURE(2, 24) },
        { "setuid", ACT_OTHER, USE, TELLING(1) },
        { "setgid", ACT_OTHER, USE, TELLING(1) },
        { "setreuid", ACT_OTHER, USE, TELLING(1, 2) },
        { "setregid", ACT_OTHER, USE, TELLING(1, 2) },
        { "setresuid", ACT_OTHER, USE, TELLING(1, 2, 3) },
        { "setresgid", ACT_OTHER, USE, TELLING(1, 2, 3) },
        { "setgroups", ACT_OTHER, STRUCTURE(2, 4) },
};

const CallInfo *call_info(int number) {
        static const CallInfo *by_number[CALLS_MAX], other = { .name = "" };
        static bool is_indexed;

        if (!is_indexed)
                FOREACH_ELEMENT(info, table) {
                        const SystemCall *call = system_call_find(info->name);

                        if (call && call->number < CALLS_MAX)
                                by_number[call->number] = info;
                }
        is_indexed = true;

        return number >= 0 && number < CALLS_MAX && by_number[number] ? by_number[number] : &other;
}
