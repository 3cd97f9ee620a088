/* SPDX-License-Identifier: MIT */

/* The members are those that "systemd-analyze syscall-filter" and "systemd-analyze filesystems" list. A
 * distribution's build may have a call more or less. */

#include "groups.h"
#include "system-calls.h"
#include "vocabulary.h"

const Group system_call_groups[] = {
        { .name = "@aio",
          .members =
                  "io_cancel io_destroy io_getevents io_pgetevents io_pgetevents_time64 io_setup io_submit "
                  "io_uring_enter io_uring_register io_uring_setup" },
        { .name = "@basic-io",
          .members =
                  "_llseek close close_range dup dup2 dup3 llseek:257 lseek pread64 preadv preadv2 pwrite64 "
                  "pwritev pwritev2 read readv write writev" },
        { .name = "@chown", .members = "chown chown32 fchown fchown32 fchownat lchown lchown32" },
        { .name = "@clock",
          .members = "adjtimex clock_adjtime clock_adjtime64 clock_settime clock_settime64 settimeofday" },
        { .name = "@cpu-emulation", .members = "modify_ldt subpage_prot switch_endian vm86 vm86old" },
        { .name = "@debug",
          .members = "lookup_dcookie perf_event_open pidfd_getfd ptrace rtas s390_runtime_instr "
                     "sys_debug_setcontext" },
        { .name = "@default",
          .members =
                  "@sandbox:254 arch_prctl brk cacheflush clock_getres clock_getres_time64 clock_gettime "
                  "clock_gettime64 clock_nanosleep clock_nanosleep_time64 execve exit exit_group futex "
                  "futex_time64 futex_waitv get_robust_list get_thread_area getegid getegid32 geteuid "
                  "geteuid32 getgid getgid32 getgroups getgroups32 getpgid getpgrp getpid getppid getrandom "
                  "getresgid getresgid32 getresuid getresuid32 getrlimit getsid gettid gettimeofday getuid "
                  "getuid32 lsm_get_self_attr:257 lsm_list_modules:257 membarrier mmap mmap2 mprotect "
                  "mseal:257 munmap nanosleep pause prlimit64 restart_syscall riscv_flush_icache "
                  "riscv_hwprobe rseq rt_sigreturn sched_getaffinity sched_yield set_robust_list "
                  "set_thread_area set_tid_address set_tls sigreturn time ugetrlimit uretprobe" },
        { .name = "@file-system",
          .members =
                  "access chdir chmod close creat faccessat faccessat2 fallocate fchdir fchmod fchmodat "
                  "fchmodat2 fcntl fcntl64 fgetxattr file_getattr:257 file_setattr:257 flistxattr "
                  "fremovexattr fsetxattr fstat fstat64 fstatat:257 fstatat64 fstatfs fstatfs64 ftruncate "
                  "ftruncate64 futimesat getcwd getdents getdents64 getxattr getxattrat:257 "
                  "inotify_add_watch "
                  "inotify_init inotify_init1 inotify_rm_watch lgetxattr link linkat listmount:257 "
                  "listxattr "
                  "listxattrat:257 llistxattr lremovexattr lsetxattr lstat lstat64 mkdir mkdirat mknod "
                  "mknodat newfstat:257 newfstatat oldfstat oldlstat oldstat open openat openat2 readlink "
                  "readlinkat removexattr removexattrat:257 rename renameat renameat2 rmdir setxattr "
                  "setxattrat:257 stat stat64 statfs statfs64 statmount:257 statx symlink symlinkat "
                  "truncate "
                  "truncate64 unlink unlinkat utime utimensat utimensat_time64 utimes" },
        { .name = "@io-event",
          .members =
                  "_newselect epoll_create epoll_create1 epoll_ctl epoll_ctl_old epoll_pwait epoll_pwait2 "
                  "epoll_wait epoll_wait_old eventfd eventfd2 poll ppoll ppoll_time64 pselect6 "
                  "pselect6_time64 select" },
        { .name = "@ipc",
          .members =
                  "ipc memfd_create mq_getsetattr mq_notify mq_open mq_timedreceive mq_timedreceive_time64 "
                  "mq_timedsend mq_timedsend_time64 mq_unlink msgctl msgget msgrcv msgsnd pipe pipe2 "
                  "process_madvise process_vm_readv process_vm_writev semctl semget semop semtimedop "
                  "semtimedop_time64 shmat shmctl shmdt shmget" },
        { .name = "@keyring", .members = "add_key keyctl request_key" },
        { .name = "@known", .members = foreign_system_calls },
        { .name = "@memlock", .members = "mlock mlock2 mlockall munlock munlockall" },
        { .name = "@module", .members = "delete_module finit_module init_module" },
        { .name = "@mount",
          .members = "chroot fsconfig fsmount fsopen fspick mount mount_setattr move_mount open_tree "
                     "pivot_root "
                     "umount umount2" },
        { .name = "@network-io",
          .members =
                  "accept accept4 bind connect getpeername getsockname getsockopt listen recv recvfrom "
                  "recvmmsg recvmmsg_time64 recvmsg send sendmmsg sendmsg sendto setsockopt shutdown socket "
                  "socketcall socketpair" },
        { .name = "@obsolete",
          .members =
                  "_sysctl afs_syscall bdflush break create_module ftime get_kernel_syms getpmsg gtty idle "
                  "lock mpx prof profil putpmsg query_module security sgetmask ssetmask stime stty sysfs "
                  "tuxcall ulimit uselib ustat vserver" },
        { .name = "@pkey", .members = "pkey_alloc pkey_free pkey_mprotect" },
        { .name = "@privileged",
          .members =
                  "@chown @clock @module @raw-io @reboot @swap _sysctl acct bpf capset chroot fanotify_init "
                  "fanotify_mark nfsservctl open_by_handle_at pivot_root quotactl quotactl_fd setdomainname "
                  "setfsuid setfsuid32 setgroups setgroups32 sethostname setresuid setresuid32 setreuid "
                  "setreuid32 setuid setuid32 vhangup" },
        { .name = "@process",
          .members = "capget clone clone3 execveat fork getrusage kill pidfd_open pidfd_send_signal prctl "
                     "rt_sigqueueinfo rt_tgsigqueueinfo setns swapcontext tgkill times tkill unshare vfork "
                     "wait4 "
                     "waitid waitpid" },
        { .name = "@raw-io",
          .members = "ioperm iopl pciconfig_iobase pciconfig_read pciconfig_write s390_pci_mmio_read "
                     "s390_pci_mmio_write" },
        { .name = "@reboot", .members = "kexec_file_load kexec_load reboot" },
        { .name = "@resources",
          .members = "ioprio_set mbind migrate_pages move_pages nice sched_setaffinity sched_setattr "
                     "sched_setparam sched_setscheduler set_mempolicy set_mempolicy_home_node setpriority "
                     "setrlimit" },
        { .name = "@sandbox",
          .since = 254,
          .members = "landlock_add_rule landlock_create_ruleset landlock_restrict_self seccomp" },
        { .name = "@setuid",
          .members = "setgid setgid32 setgroups setgroups32 setregid setregid32 setresgid setresgid32 "
                     "setresuid "
                     "setresuid32 setreuid setreuid32 setuid setuid32" },
        { .name = "@signal",
          .members = "rt_sigaction rt_sigpending rt_sigprocmask rt_sigsuspend rt_sigtimedwait "
                     "rt_sigtimedwait_time64 sigaction sigaltstack signal signalfd signalfd4 sigpending "
                     "sigprocmask sigsuspend" },
        { .name = "@swap", .members = "swapoff swapon" },
        { .name = "@sync", .members = "fdatasync fsync msync sync sync_file_range sync_file_range2 syncfs" },
        { .name = "@system-service",
          .members =
                  "@aio @basic-io @chown @default @file-system @io-event @ipc @keyring @memlock @network-io "
                  "@process @resources @setuid @signal @sync @timer arm_fadvise64_64 capget capset "
                  "copy_file_range fadvise64 fadvise64_64 flock get_mempolicy getcpu getpriority ioctl "
                  "ioprio_get kcmp madvise mremap name_to_handle_at oldolduname olduname personality "
                  "readahead readdir remap_file_pages sched_get_priority_max sched_get_priority_min "
                  "sched_getattr sched_getparam sched_getscheduler sched_rr_get_interval "
                  "sched_rr_get_interval_time64 sched_yield sendfile sendfile64 setfsgid setfsgid32 "
                  "setfsuid "
                  "setfsuid32 setpgid setsid splice sysinfo tee umask uname userfaultfd vmsplice" },
        { .name = "@timer",
          .members = "alarm getitimer setitimer timer_create timer_delete timer_getoverrun timer_gettime "
                     "timer_gettime64 timer_settime timer_settime64 timerfd_create timerfd_gettime "
                     "timerfd_gettime64 timerfd_settime timerfd_settime64 times" },
        { 0 },
};

const Group file_system_groups[] = {
        { .name = "@anonymous", .members = "anon_inodefs pipefs sockfs" },
        { .name = "@application", .members = "autofs fuse overlay" },
        { .name = "@auxiliary-api",
          .members = "binfmt_misc configfs efivarfs fusectl hugetlbfs rpc_pipefs securityfs" },
        { .name = "@basic-api", .members = "cgroup cgroup2 devpts devtmpfs mqueue proc sysfs" },
        { .name = "@common-block",
          .members = "btrfs erofs exfat ext4 f2fs iso9660 ntfs3 squashfs udf vfat xfs" },
        { .name = "@historical-block", .members = "ext2 ext3 minix" },
        { .name = "@known", .members = file_system_names },
        { .name = "@network",
          .members = "afs ceph cifs gfs gfs2 ncp ncpfs nfs nfs4 ocfs2 orangefs pvfs2 smb3 smbfs" },
        { .name = "@privileged-api", .members = "bpf debugfs pstore tracefs" },
        { .name = "@security", .members = "apparmorfs selinuxfs smackfs" },
        { .name = "@temporary", .members = "ramfs tmpfs" },
        { 0 },
};

const Group *group_find(const Group *groups, const char *name) {
        for (; groups->name; groups++)
                if (streq(groups->name, name))
                        return groups;
        return NULL;
}

static void expand_members(const Group *groups, const Group *group, unsigned version, Strv *names) {
        _cleanup_(strv_done) Strv members = { 0 };

        strv_split(&members, group->members, " ");
        STRV_FOREACH(member, &members) {
                char *since = *member;
                const char *name = strsep(&since, ":");

                if (!since || strtoul(since, NULL, 10) <= version)
                        group_expand(groups, name, version, names);
        }
}

void group_expand(const Group *groups, const char *word, unsigned version, Strv *names) {
        const Group *group = word[0] == '@' ? group_find(groups, word) : NULL;

        if (!group) {
                strv_add(names, word);
                return;
        }

        expand_members(groups, group, version, names);
        if (group->members == foreign_system_calls)
                FOREACH_ARRAY(call, system_calls, n_system_calls)
                        strv_add(names, call->name);
}
