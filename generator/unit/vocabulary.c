/* SPDX-License-Identifier: MIT */

#include <ctype.h>
#include <sys/capability.h>

#include "generator/basic/alloc.h"
#include "vocabulary.h"

const char other_service_keys[] =
        "BPFDelegateAttachments BPFDelegateCommands BPFDelegateMaps BPFDelegatePrograms BindLogSockets "
        "BlockIOAccounting BlockIODeviceWeight BlockIOReadBandwidth BlockIOWeight BlockIOWriteBandwidth "
        "BusName BusPolicy CPUAccounting CPUAffinity CPUQuotaPeriodSec CPUSchedulingPolicy "
        "CPUSchedulingPriority CPUSchedulingResetOnFork CPUShares CacheDirectory CacheDirectoryMode "
        "ConfigurationDirectory ConfigurationDirectoryMode CoredumpFilter CoredumpReceive "
        "DefaultMemoryLow DefaultMemoryMin DefaultStartupMemoryLow DelegateSubgroup DisableControllers "
        "Environment EnvironmentFile ExecCondition ExecReload ExecReloadPost ExecSearchPath ExecStart "
        "ExecStartPost ExecStartPre ExecStop ExecStopPost ExitType ExtensionImagePolicy FailureAction "
        "FileDescriptorStoreMax FileDescriptorStorePreserve FinalKillSignal GuessMainPID IOAccounting "
        "IODeviceLatencyTargetSec IODeviceWeight IOSchedulingClass IOSchedulingPriority IPAccounting "
        "IgnoreSIGPIPE ImportCredential KillMode KillSignal LoadCredential LoadCredentialEncrypted "
        "LogExtraFields LogFilterPatterns LogLevelMax LogNamespace LogRateLimitBurst "
        "LogRateLimitIntervalSec LogsDirectory LogsDirectoryMode ManagedOOMMemoryPressure "
        "ManagedOOMMemoryPressureDurationSec ManagedOOMMemoryPressureLimit ManagedOOMPreference "
        "ManagedOOMSwap MemoryAccounting MemoryKSM MemoryPressureThresholdSec MemoryPressureWatch "
        "MemoryTHP MemoryZSwapWriteback MountAPIVFS MountImagePolicy NFTSet NUMAMask NUMAPolicy NetClass "
        "Nice NonBlocking OOMPolicy OpenFile PAMName PIDFile PassEnvironment PermissionsStartOnly "
        "Personality RebootArgument RefreshOnReload ReloadSignal RemainAfterExit Restart "
        "RestartForceExitStatus RestartKillSignal RestartMaxDelaySec RestartMode RestartPreventExitStatus "
        "RestartSec RestartSteps RootDirectoryStartOnly RootEphemeral RootHash RootHashSignature "
        "RootImageOptions RootImagePolicy RootVerity RuntimeDirectory RuntimeDirectoryMode "
        "RuntimeDirectoryPreserve RuntimeMaxSec RuntimeRandomizedExtraSec SendSIGHUP SendSIGKILL "
        "SetCredential SetCredentialEncrypted SetLoginEnvironment Slice Sockets StandardError "
        "StandardInput StandardInputData StandardInputText StandardOutput StartLimitAction "
        "StartLimitBurst StartLimitInterval StartupAllowedCPUs StartupAllowedMemoryNodes "
        "StartupBlockIOWeight StartupCPUShares StartupCPUWeight StartupIOWeight StartupMemoryHigh "
        "StartupMemoryLow StartupMemoryMax StartupMemorySwapMax StartupMemoryZSwapMax StateDirectory "
        "StateDirectoryMode SuccessExitStatus SysVStartPriority SyslogFacility SyslogIdentifier "
        "SyslogLevel SyslogLevelPrefix SystemCallLog TTYColumns TTYPath TTYReset TTYRows TTYVHangup "
        "TTYVTDisallocate TasksAccounting TimeoutAbortSec TimeoutCleanSec TimeoutSec "
        "TimeoutStartFailureMode TimeoutStartSec TimeoutStopFailureMode TimeoutStopSec TimerSlackNSec "
        "Type USBFunctionDescriptors USBFunctionStrings UnsetEnvironment UtmpIdentifier UtmpMode "
        "WatchdogSec WatchdogSignal WorkingDirectory";

const char other_socket_keys[] =
        "Accept Backlog BindIPv6Only BindToDevice Broadcast DeferAcceptSec DirectoryMode ExecStopPre "
        "FileDescriptorName FlushPending FreeBind IPTOS IPTTL KeepAlive KeepAliveIntervalSec "
        "KeepAliveProbes KeepAliveTimeSec ListenDatagram ListenFIFO ListenMessageQueue ListenNetlink "
        "ListenSequentialPacket ListenSpecial ListenStream ListenUSBFunction Mark MaxConnections "
        "MaxConnectionsPerSource MessageQueueMaxMessages MessageQueueMessageSize NoDelay PassCredentials "
        "PassFileDescriptorsToExec PassPacketInfo PassSecurity PipeSize PollLimitBurst "
        "PollLimitIntervalSec Priority ReceiveBuffer RemoveOnStop ReusePort SELinuxContextFromNet "
        "SendBuffer Service SmackLabel SmackLabelIPIn SmackLabelIPOut SocketGroup SocketMode "
        "SocketProtocol SocketUser Symlinks TCPCongestion Timestamping Transparent TriggerLimitBurst "
        "TriggerLimitIntervalSec Writable";

const char foreign_system_calls[] =
        "_llseek _newselect _sysctl access afs_syscall alarm arc_gettls arc_settls arc_usr_cmpxchg "
        "arch_prctl arm_fadvise64_64 arm_sync_file_range atomic_barrier atomic_cmpxchg_32 bdflush break "
        "breakpoint cachectl cacheflush cachestat chmod chown chown32 clock_adjtime64 clock_getres_time64 "
        "clock_gettime64 clock_nanosleep_time64 clock_settime64 clone2 clone3 close_range creat "
        "create_module dipc dup2 epoll_create epoll_ctl_old epoll_pwait2 epoll_wait epoll_wait_old "
        "eventfd exec_with_loader execv faccessat2 fadvise64_64 fchmodat2 fchown32 fcntl64 file_getattr "
        "file_setattr fork fstat fstat64 fstatat fstatat64 fstatfs64 ftime ftruncate64 futex_requeue "
        "futex_time64 futex_wait futex_waitv futex_wake futimesat get_kernel_syms get_thread_area get_tls "
        "getdents getdomainname getdtablesize getegid32 geteuid32 getgid32 getgroups32 gethostname "
        "getpagesize getpgrp getpmsg getresgid32 getresuid32 getrlimit getuid32 getunwind getxattrat "
        "getxgid getxpid getxuid gtty idle inotify_init io_pgetevents_time64 ioperm iopl ipc "
        "kern_features landlock_add_rule landlock_create_ruleset landlock_restrict_self lchown lchown32 "
        "link listmount listns listxattrat llseek lock lookup_dcookie lsm_get_self_attr lsm_list_modules "
        "lsm_set_self_attr lstat lstat64 map_shadow_stack memfd_secret memory_ordering mkdir mknod mmap2 "
        "modify_ldt mount_setattr mpx mq_timedreceive_time64 mq_timedsend_time64 mseal multiplexer "
        "newfstat newfstatat nfsservctl nice old_adjtimex oldfstat oldlstat oldolduname oldstat oldumount "
        "olduname open open_tree_attr or1k_atomic pause pciconfig_iobase pciconfig_read pciconfig_write "
        "perfctr perfmonctl pipe poll ppoll_time64 process_madvise process_mrelease prof profil "
        "pselect6_time64 putpmsg query_module quotactl_fd readdir readlink recv recvmmsg_time64 "
        "removexattrat rename renameat riscv_flush_icache riscv_hwprobe rmdir rseq_slice_yield "
        "rt_sigtimedwait_time64 rtas s390_guarded_storage s390_pci_mmio_read s390_pci_mmio_write "
        "s390_runtime_instr s390_sthyi sched_get_affinity sched_rr_get_interval_time64 sched_set_affinity "
        "security select semtimedop_time64 send sendfile64 set_mempolicy_home_node set_thread_area "
        "set_tls setfsgid32 setfsuid32 setgid32 setgroups32 sethae setpgrp setregid32 setresgid32 "
        "setresuid32 setreuid32 setrlimit setuid32 setxattrat sgetmask sigaction signal signalfd "
        "sigpending sigprocmask sigreturn sigsuspend socketcall spu_create spu_run ssetmask stat stat64 "
        "statfs64 statmount stime stty subpage_prot swapcontext switch_endian symlink sync_file_range2 "
        "sys_debug_setcontext syscall sysfs sysmips time timer_gettime64 timer_settime64 timerfd "
        "timerfd_gettime64 timerfd_settime64 truncate64 tuxcall ugetrlimit ulimit umount unlink uprobe "
        "uretprobe uselib usr26 usr32 ustat utime utimensat_time64 utimes utrap_install vfork vm86 "
        "vm86old vserver waitpid";

const char architecture_names[] =
        "native arm arm64 loongarch64:254 mips mips-le mips64 mips64-le mips64-le-n32 mips64-n32 parisc "
        "parisc64 ppc ppc64 ppc64-le riscv64 s390 s390x x32 x86 x86-64";

const char file_system_names[] =
        "adfs affs afs anon_inodefs apparmorfs autofs "
        "balloon-kvm bcachefs bdev binder binfmt_misc bpf btrfs btrfs_test_fs ceph cgroup cgroup2 cifs "
        "coda configfs cpuset cramfs dax debugfs devmem devpts devtmpfs dmabuf ecryptfs efivarfs efs "
        "erofs exfat ext2 ext3 ext4 f2fs fuse fuseblk fusectl gfs gfs2 hostfs hpfs hugetlbfs iso9660 "
        "jffs2 minix mqueue msdos ncp ncpfs nfs nfs4 nilfs2 nsfs ntfs ntfs3 ocfs2 openpromfs orangefs "
        "overlay pidfs pipefs ppc-cmm proc pstore pvfs2 qnx4 qnx6 ramfs reiserfs resctrl rpc_pipefs "
        "secretmem securityfs selinuxfs shiftfs smackfs smb3 smbfs sockfs squashfs sysfs tmpfs tracefs "
        "udf usbdevfs v9fs vboxsf vfat xenfs xfs z3fold zonefs zsmalloc";

char *capability_name(int capability) {
        char *lowercase = cap_to_name(capability), *name = xstrdup(lowercase ?: "?");

        for (char *c = name; *c; c++)
                *c = (char) toupper((uint8_t) *c);
        (void) cap_free(lowercase);
        return name;
}
