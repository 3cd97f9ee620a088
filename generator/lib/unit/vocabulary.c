/* SPDX-License-Identifier: MIT */

/* The lists of those names. */

#include <ctype.h>
#include <sys/capability.h>

#include "generator/lib/basic/alloc.h"
#include "vocabulary.h"

const char unit_keys[] =
        "After Alias AllowIsolate Also Before BindTo BindsTo CollectMode Conflicts DefaultDependencies "
        "DefaultInstance Description Documentation FailureActionExitStatus IgnoreOnIsolate "
        "JobRunningTimeoutSec JobTimeoutAction JobTimeoutRebootArgument JobTimeoutSec JoinsNamespaceOf "
        "OnFailure OnFailureIsolate OnFailureJobMode OnSuccess OnSuccessJobMode PartOf PropagateReloadFrom "
        "PropagateReloadTo PropagatesReloadTo PropagatesStopTo RefuseManualStart RefuseManualStop "
        "ReloadPropagatedFrom RequiredBy Requires RequiresMountsFor RequiresOverridable Requisite "
        "RequisiteOverridable SourcePath StartLimitIntervalSec StopPropagatedFrom StopWhenUnneeded "
        "SuccessAction SuccessActionExitStatus SurviveFinalKillSignal UpheldBy Upholds WantedBy Wants "
        "WantsMountsFor";

const char other_service_keys[] =
        "BindLogSockets BlockIOAccounting BlockIODeviceWeight BlockIOReadBandwidth BlockIOWeight "
        "BlockIOWriteBandwidth BusName BusPolicy CPUAccounting CPUAffinity CPUPressureThresholdSec "
        "CPUPressureWatch CPUQuotaPeriodSec CPUSchedulingPolicy CPUSchedulingPriority "
        "CPUSchedulingResetOnFork CPUShares CacheDirectory CacheDirectoryAccounting CacheDirectoryMode "
        "CacheDirectoryQuota ConfigurationDirectory ConfigurationDirectoryMode CoredumpFilter "
        "CoredumpReceive DefaultMemoryLow DefaultMemoryMin DefaultStartupMemoryLow DelegateSubgroup "
        "DisableControllers Environment EnvironmentFile ExecCondition ExecReload ExecReloadPost "
        "ExecSearchPath ExecStart ExecStartPost ExecStartPre ExecStop ExecStopPost ExitType "
        "ExtensionImagePolicy FailureAction FileDescriptorStoreMax FileDescriptorStorePreserve "
        "FinalKillSignal GuessMainPID IOAccounting IODeviceLatencyTargetSec IODeviceWeight "
        "IOPressureThresholdSec IOPressureWatch IOSchedulingClass IOSchedulingPriority IPAccounting "
        "IgnoreSIGPIPE ImportCredential KillMode KillSignal LUOSession LoadCredential "
        "LoadCredentialEncrypted LogExtraFields LogFilterPatterns LogLevelMax LogNamespace "
        "LogRateLimitBurst LogRateLimitIntervalSec LogsDirectory LogsDirectoryAccounting LogsDirectoryMode "
        "LogsDirectoryQuota ManagedOOMMemoryPressure ManagedOOMMemoryPressureDurationSec "
        "ManagedOOMMemoryPressureLimit ManagedOOMPreference ManagedOOMSwap MemoryAccounting MemoryKSM "
        "MemoryPressureThresholdSec MemoryPressureWatch MemoryTHP MountAPIVFS "
        "MountImagePolicy NFTSet NUMAMask NUMAPolicy NetClass Nice NonBlocking OOMPolicy OOMRules OpenFile "
        "PAMName PIDFile PassEnvironment PermissionsStartOnly Personality RebootArgument RefreshOnReload "
        "ReloadSignal RemainAfterExit Restart RestartForceExitStatus RestartKillSignal RestartMaxDelaySec "
        "RestartMode RestartPreventExitStatus RestartRandomizedDelaySec RestartSec RestartSteps "
        "RootDirectoryStartOnly RootEphemeral RootHash RootHashSignature RootImageOptions RootImagePolicy "
        "RootVerity RuntimeDirectory RuntimeDirectoryMode RuntimeDirectoryPreserve RuntimeMaxSec "
        "RuntimeRandomizedExtraSec SendSIGHUP SendSIGKILL SetCredential SetCredentialEncrypted "
        "SetLoginEnvironment Slice Sockets StandardError StandardInput StandardInputData StandardInputText "
        "StandardOutput StartLimitAction StartLimitBurst StartLimitInterval StartupAllowedCPUs "
        "StartupAllowedMemoryNodes StartupBlockIOWeight StartupCPUShares StartupCPUWeight StartupIOWeight "
        "StartupMemoryHigh StartupMemoryLow StartupMemoryMax StartupMemorySwapMax StartupMemoryZSwapMax "
        "StateDirectory StateDirectoryAccounting StateDirectoryMode StateDirectoryQuota SuccessExitStatus "
        "SysVStartPriority SyslogFacility SyslogIdentifier SyslogLevel SyslogLevelPrefix SystemCallLog "
        "TTYColumns TTYPath TTYReset TTYRows TTYVHangup TTYVTDisallocate TasksAccounting TimeoutAbortSec "
        "TimeoutCleanSec TimeoutSec TimeoutStartFailureMode TimeoutStartSec TimeoutStopFailureMode "
        "TimeoutStopSec TimerSlackNSec Type USBFunctionDescriptors USBFunctionStrings UnsetEnvironment "
        "UtmpIdentifier UtmpMode WatchdogSec WatchdogSignal WorkingDirectory";

const char other_socket_keys[] =
        "Accept AcceptFileDescriptors Backlog BindIPv6Only BindToDevice Broadcast DeferAcceptSec "
        "DeferTrigger DeferTriggerMaxSec DirectoryMode ExecStopPre FileDescriptorName FlushPending "
        "FreeBind IPTOS IPTTL KeepAlive KeepAliveIntervalSec KeepAliveProbes KeepAliveTimeSec "
        "ListenDatagram ListenFIFO ListenMessageQueue ListenNetlink ListenSequentialPacket ListenSpecial "
        "ListenStream ListenUSBFunction Mark MaxConnections MaxConnectionsPerSource "
        "MessageQueueMaxMessages MessageQueueMessageSize NoDelay PassCredentials "
        "PassFileDescriptorsToExec PassPIDFD PassPacketInfo PassSecurity PipeSize PollLimitBurst "
        "PollLimitIntervalSec Priority ReceiveBuffer RemoveOnStop ReusePort SELinuxContextFromNet "
        "SendBuffer Service SmackLabel SmackLabelIPIn SmackLabelIPOut SocketGroup SocketMode "
        "SocketProtocol SocketUser Symlinks TCPCongestion Timestamping Transparent TriggerLimitBurst "
        "TriggerLimitIntervalSec Writable XAttrAccept XAttrEntryPoint XAttrListen";

const char architecture_names[] =
        "native arm arm64 loongarch64:254 mips mips-le mips64 mips64-le mips64-le-n32 mips64-n32 parisc "
        "parisc64 ppc ppc64 ppc64-le riscv64 s390 s390x x32 x86 x86-64";

char *capability_name(int capability) {
        char *lowercase = cap_to_name(capability), *name = xstrdup(lowercase ?: "?");

        for (char *c = name; *c; c++)
                *c = (char) toupper((uint8_t) *c);
        (void) cap_free(lowercase);
        return name;
}
