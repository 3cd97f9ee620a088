/* SPDX-License-Identifier: MIT */

/* Calls that the kernel refuses for want of a capability, or for the secure bits. */

#include <linux/capability.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <linux/securebits.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timex.h>

#include "capabilities.h"
#include "rules.h"

#define SOCKET_TYPE_MASK 0xf
#define SYSLOG_READ_ALL 3
#define SYSLOG_SIZE_BUFFER 10

static const struct {
        unsigned capability;
        const char *calls;
} privileged_calls[] = {
        { CAP_SYS_ADMIN,
          "fsmount fsopen fspick mount mount_setattr move_mount pivot_root setdomainname sethostname "
          "swapoff swapon umount umount2" },
        { CAP_SYS_BOOT, "kexec_file_load kexec_load reboot" },
        { CAP_SYS_CHROOT, "chroot" },
        { CAP_SYS_MODULE, "delete_module finit_module init_module" },
        { CAP_SYS_PACCT, "acct" },
        { CAP_SYS_TIME, "clock_settime clock_settime64 settimeofday stime" },
        { CAP_SYS_TTY_CONFIG, "vhangup" },
        { CAP_SETGID, "setgroups setgroups32" },
        { CAP_DAC_READ_SEARCH, "open_by_handle_at" },
};

/* The rules for files judge these, where there is a path. */
static const uint64_t over_files = CAPABILITY(CAP_CHOWN) | CAPABILITY(CAP_DAC_OVERRIDE) |
        CAPABILITY(CAP_DAC_READ_SEARCH) | CAPABILITY(CAP_FOWNER) | CAPABILITY(CAP_FSETID) |
        CAPABILITY(CAP_MKNOD) | CAPABILITY(CAP_LINUX_IMMUTABLE) | CAPABILITY(CAP_SETFCAP) |
        CAPABILITY(CAP_SYS_PTRACE);

static bool takes_other_id(const Attempt *a, const char *one, const char *two, const char *three,
                           uint32_t own) {
        size_t n = call_is(a, one) ? 1 : call_is(a, two) ? 2 : call_is(a, three) ? 3 : 0;

        /* A set-ID program may go back to IDs that the event does not show. */
        if (a->event->actor.program_mode & (S_ISUID | S_ISGID))
                return false;

        for (size_t i = 0; i < n; i++)
                if (int_argument(a, i) != UINT32_MAX && int_argument(a, i) != own)
                        return true;
        return false;
}

static bool opens_raw_socket(const Attempt *a) {
        unsigned family = int_argument(a, 0), type = int_argument(a, 1) & SOCKET_TYPE_MASK;

        return call_is(a, "socket") &&
                (family == AF_PACKET || ((family == AF_INET || family == AF_INET6) && type == SOCK_RAW));
}

/* In a new user namespace, anyone may make the other kinds. */
static bool makes_privileged_namespace(const Attempt *a) {
        unsigned flags = call_is(a, "clone unshare") ? int_argument(a, 0) : 0;

        return !(flags & CLONE_NEWUSER) &&
                (flags &
                 (CLONE_NEWCGROUP | CLONE_NEWIPC | CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWPID |
                  CLONE_NEWUTS));
}

static bool asks_for_realtime(const Attempt *a) {
        unsigned policy = int_argument(a, 1) & ~(unsigned) SCHED_RESET_ON_FORK;

        return call_is(a, "sched_setscheduler") && (policy == SCHED_FIFO || policy == SCHED_RR) &&
                a->event->actor.limits[RLIMIT_RTPRIO] == 0;
}

static bool reads_restricted_log(const Attempt *a) {
        return call_is(a, "syslog") &&
                ((int_argument(a, 0) != SYSLOG_READ_ALL && int_argument(a, 0) != SYSLOG_SIZE_BUFFER) ||
                 ask(a->blame->outside, ASK_SYSCTL, "kernel/dmesg_restrict").value > 0);
}

uint64_t capability_needed(const Attempt *a) {
        const Actor *actor = &a->event->actor;

        FOREACH_ELEMENT(row, privileged_calls)
                if (call_is(a, row->calls))
                        return CAPABILITY(row->capability);

        if (!is_traced(a))
                return 0;

        if (takes_other_id(a, "setuid", "setreuid", "setresuid", actor->uid))
                return CAPABILITY(CAP_SETUID);
        if (takes_other_id(a, "setgid", "setregid", "setresgid", actor->gid))
                return CAPABILITY(CAP_SETGID);
        if (opens_raw_socket(a))
                return CAPABILITY(CAP_NET_RAW);
        if (makes_privileged_namespace(a) ||
            (call_is(a, "setns") && (int_argument(a, 1) & ~(unsigned) CLONE_NEWUSER)))
                return CAPABILITY(CAP_SYS_ADMIN);
        if (asks_for_realtime(a))
                return CAPABILITY(CAP_SYS_NICE);
        if (call_is(a, "adjtimex clock_adjtime") && a->event->asked != 0 &&
            a->event->asked != ADJ_OFFSET_SS_READ)
                return CAPABILITY(CAP_SYS_TIME);
        if (reads_restricted_log(a))
                return CAPABILITY(CAP_SYSLOG);
        if ((call_is(a, "iopl") && int_argument(a, 0) > 0) ||
            (call_is(a, "ioperm") && int_argument(a, 2) > 0))
                return CAPABILITY(CAP_SYS_RAWIO);
        return 0;
}

/* Where the kernel asks for several, any will do. The later ones were split off from the broad ones. */
static unsigned least_capability(uint64_t set) {
        FOREACH_ELEMENT(broad, ((const unsigned[]){ CAP_SYS_ADMIN, CAP_NET_ADMIN, CAP_DAC_OVERRIDE }))
                set = set & ~CAPABILITY(*broad) ?: set;
        return 63U - (unsigned) __builtin_clzll(set);
}

/* A program that keeps some capabilities names them all, whether it needs them or not. By then it may have
 * left root. */
static void blame_kept_capabilities(const Attempt *a, uint64_t asked) {
        const Event *e = a->event;
        uint64_t once_had = sandbox_credentials(a->sandbox).root_user ?
                UINT64_MAX :
                capabilities_without_sandbox(a->blame, e);
        _cleanup_free_ char *seen = attempt_describe(a, NULL);

        blame_bounding_set(a->blame,
                           asked & once_had & ~e->actor.bounding_set & (CAPABILITY(CAP_LAST_CAP + 1) - 1),
                           "", seen, a->denials);
}

static void blame_locked_bit(const Attempt *a, uint64_t lock, const char *name) {
        if (a->sandbox->secure_bits.on && (a->sandbox->secure_bits.number & lock))
                denial_add_change(attempt_deny(a, CODE_CAPABILITY_DROPPED, DIRECTIVE_secure_bits, name,
                                               "choose with prctl() which capabilities it keeps"),
                                  CHANGE_REMOVE, "SecureBits", name);
}

static void blame_prctl(const Attempt *a) {
        const uint64_t *arguments = a->event->arguments;
        unsigned option = int_argument(a, 0);

        if (option == PR_SET_KEEPCAPS)
                blame_locked_bit(a, SECBIT_KEEP_CAPS_LOCKED, "keep-caps-locked");
        else if (option == PR_CAP_AMBIENT && arguments[1] == PR_CAP_AMBIENT_RAISE &&
                 arguments[2] <= CAP_LAST_CAP)
                blame_kept_capabilities(a, CAPABILITY(arguments[2]));
        else if (option == PR_SET_SECUREBITS && capability_in(a->event->actor.capabilities, CAP_SETPCAP)) {
                /* Each lock is the bit above the one that it locks, and cannot be cleared itself. */
                uint64_t changed = a->sandbox->secure_bits.number ^ arguments[1],
                         locks = changed | changed << 1;

                blame_locked_bit(a, locks & SECBIT_KEEP_CAPS_LOCKED, "keep-caps-locked");
                blame_locked_bit(a, locks & SECBIT_NO_SETUID_FIXUP_LOCKED, "no-setuid-fixup-locked");
                blame_locked_bit(a, locks & SECBIT_NOROOT_LOCKED, "noroot-locked");
        }
}

/* Only the service's own user is mapped, and setgroups() is switched off. */
static bool meets_user_namespace(const Attempt *a) {
        return has_private_users(a->blame, a->event) &&
                (failed_with(a, EINVAL) ? call_is(a, "setuid setreuid setresuid setgid setregid setresgid") :
                                          failed_with(a, EPERM) && call_is(a, "setgroups"));
}

/* Libraries try these first, and are content with a smaller buffer or another way to set their title. */
static bool is_optional(const Attempt *a) {
        if (call_is(a, "setsockopt") && int_argument(a, 1) == SOL_SOCKET)
                return int_argument(a, 2) == SO_SNDBUFFORCE || int_argument(a, 2) == SO_RCVBUFFORCE;
        return call_is(a, "prctl") && int_argument(a, 0) == PR_SET_MM;
}

void blame_privileges(const Attempt *a) {
        const Event *e = a->event;
        uint64_t lacked = e->lacked & ~(e->path ? over_files : 0);

        if (meets_user_namespace(a))
                lacked = capability_needed(a);
        else if (failed_with(a, EPERM) && call_is(a, "capset")) {
                blame_kept_capabilities(a, e->asked);
                return;
        } else if (failed_with(a, EPERM) && call_is(a, "prctl") && lacked == 0)
                blame_prctl(a);
        else if (e->error != EPERM && e->error != EACCES)
                /* A call may be refused a capability on its way, and fail for another reason. */
                lacked &= e->error == ENOMEM || e->error == EAGAIN ? CAPABILITY(CAP_IPC_LOCK) : 0;

        if (lacked == 0)
                return;

        _cleanup_free_ char *seen = attempt_describe(a, NULL);
        const size_t first = a->denials->n;

        if (blame_capability(a->blame, e,
                             least_capability(lacked & capabilities_lost(a->blame, e) ?: lacked), seen,
                             a->denials) &&
            is_optional(a))
                attempt_set_harm(a, first, HARM_POSSIBLE);
}
